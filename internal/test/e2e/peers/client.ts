// Lists a server's tools with the official TypeScript client, and makes one call twice: TOOL ARGUMENTS (URL | COMMAND...).
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";

const [name, input, server, ...args] = process.argv.slice(2);
const transport = args.length
  ? new StdioClientTransport({ command: server, args, env: process.env as Record<string, string> })
  : new StreamableHTTPClientTransport(new URL(server));
const client = new Client({ name: "test", version: "1" }, { versionNegotiation: { mode: args.length ? "legacy" : "auto" } });
await client.connect(transport);
const { tools } = await client.listTools();
console.log(client.getNegotiatedProtocolVersion(), ...tools.map((tool) => tool.name));
for (let i = 0; i < 2; i++) {
  const result = await client.callTool({ name, arguments: JSON.parse(input) });
  console.log((result.structuredContent as { status: string }).status);
}
await client.close();
