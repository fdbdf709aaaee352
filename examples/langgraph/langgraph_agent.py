"""A LangGraph agent that takes its tools from an MCP server. Nothing in it is particular to Interlock but the URL."""

import argparse
import asyncio
import os

from langchain.agents import create_agent
from langchain_aws import ChatBedrockConverse
from langchain_core.messages import HumanMessage
from langchain_core.runnables import RunnableConfig
from langchain_mcp_adapters.client import MultiServerMCPClient
from langgraph.checkpoint.sqlite.aio import AsyncSqliteSaver


async def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("url", help="such as http://127.0.0.1:8080/mcp/support")
    parser.add_argument("session", help="a name under which the conversation is kept")
    parser.add_argument("request")
    args = parser.parse_args()

    token = os.environ.get("INTERLOCK_TOKEN")
    headers = {"Authorization": f"Bearer {token}"} if token else None
    server = MultiServerMCPClient({"tools": {"transport": "streamable_http", "url": args.url, "headers": headers}})
    model = ChatBedrockConverse(model="global.anthropic.claude-sonnet-4-6")
    config: RunnableConfig = {"configurable": {"thread_id": args.session}}

    async with AsyncSqliteSaver.from_conn_string("sessions.db") as checkpoints:
        agent = create_agent(model, await server.get_tools(), checkpointer=checkpoints)
        # With no input, the graph goes on from where it was cut short.
        unfinished = (await agent.aget_state(config)).next
        state = await agent.ainvoke(
            None if unfinished else {"messages": [HumanMessage(args.request)]}, config, durability="sync"
        )
    print(state["messages"][-1].text)


if __name__ == "__main__":
    asyncio.run(main())
