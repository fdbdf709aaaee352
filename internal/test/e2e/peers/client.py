"""Lists a server's tools with the official Python client, and makes one call twice: TOOL ARGUMENTS (URL | COMMAND...)."""

import asyncio
import json
import os
import sys

from mcp import Client, StdioServerParameters


async def main() -> None:
    tool, arguments, server, *rest = sys.argv[1:]
    target = StdioServerParameters(command=server, args=rest, env=dict(os.environ)) if rest else server
    async with Client(target) as client:
        print(client.protocol_version, *(listed.name for listed in (await client.list_tools()).tools))
        for _ in range(2):
            print((await client.call_tool(tool, json.loads(arguments))).structured_content["status"])


if __name__ == "__main__":
    asyncio.run(main())
