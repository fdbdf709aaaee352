"""The task on LangGraph, with its most durable setting: a SQLite checkpoint before each next node."""

import os
import sqlite3

from langchain.agents import create_agent
from langchain_aws import ChatBedrockConverse
from langchain_core.messages import HumanMessage
from langchain_core.runnables import RunnableConfig
from langgraph.checkpoint.serde.jsonplus import JsonPlusSerializer
from langgraph.checkpoint.sqlite import SqliteSaver
from task import Persisted, charge, look_up, serve

persisted = Persisted()


class CountedSerializer(JsonPlusSerializer):
    def dumps_typed(self, obj: object) -> tuple[str, bytes]:
        kind, data = super().dumps_typed(obj)
        persisted.bytes += len(data)
        return kind, data


class CountedConnection(sqlite3.Connection):
    def commit(self) -> None:
        persisted.commits += 1
        super().commit()


database = sqlite3.connect(f"{os.environ['STATE']}/python.db", check_same_thread=False, factory=CountedConnection)
agent = create_agent(
    ChatBedrockConverse(model=os.environ["MODEL"], max_tokens=4096),
    [look_up, charge],
    system_prompt=os.environ["PROMPT"],
    checkpointer=SqliteSaver(database, serde=CountedSerializer()),
)


def handle(request_id: str, text: str) -> Persisted:
    config: RunnableConfig = {"configurable": {"thread_id": request_id}, "recursion_limit": 1000}
    begun = agent.get_state(config).values
    # Streaming messages is what makes it use ConverseStream, as the others do.
    for _ in agent.stream(None if begun else {"messages": [HumanMessage(text)]}, config, stream_mode="messages", durability="sync"):
        pass
    return persisted


serve(handle)
