"""A Strands agent that takes its tools from an MCP server. Nothing in it is particular to Interlock but the URL."""

import argparse
import os

from strands import Agent
from strands.models import BedrockModel
from strands.session import SnapshotSessionManager
from strands.storage import LocalFileStorage
from strands.tools.mcp import MCPClient


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("url", help="such as http://127.0.0.1:8080/mcp/support")
    parser.add_argument("session", help="a name under which the conversation is kept")
    parser.add_argument("request")
    args = parser.parse_args()

    token = os.environ.get("INTERLOCK_TOKEN")
    agent = Agent(
        model=BedrockModel(model_id="global.anthropic.claude-sonnet-4-6", streaming=False),
        tools=[MCPClient(url=args.url, headers={"Authorization": f"Bearer {token}"} if token else None)],
        session_manager=SnapshotSessionManager(args.session, storage=LocalFileStorage("sessions"), save_latest_on="message"),
        callback_handler=None,
    )
    print(agent(args.request))
    agent.cleanup()


if __name__ == "__main__":
    main()
