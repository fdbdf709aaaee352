"""The task on Strands Agents, with its most durable session setting: a snapshot file after every message."""

import os

from strands import Agent, tool
from strands.agent import NullConversationManager
from strands.models import BedrockModel
from strands.session import SnapshotSessionManager
from strands.storage import LocalFileStorage
from task import Persisted, charge, look_up, serve

persisted = Persisted()
model = BedrockModel(model_id=os.environ["MODEL"], max_tokens=4096)


class CountedStorage(LocalFileStorage):
    async def write(self, key: str, data: bytes) -> None:
        persisted.commits += 1
        persisted.bytes += len(data)
        await super().write(key, data)


def handle(request_id: str, text: str) -> Persisted:
    agent = Agent(
        model=model,
        system_prompt=os.environ["PROMPT"],
        tools=[tool(look_up), tool(charge)],
        callback_handler=None,
        # Its default window would drop messages that the others send.
        conversation_manager=NullConversationManager(),
        session_manager=SnapshotSessionManager(request_id, storage=CountedStorage(os.environ["STATE"]), save_latest_on="message"),
    )
    agent(None if agent.messages else text)
    return persisted


serve(handle)
