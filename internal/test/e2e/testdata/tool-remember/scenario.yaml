test_server:
  command: [mcp-server-memory]
  env: {MEMORY_FILE_PATH: $dir/memory.jsonl}
  count: {mcp: search_nodes, arguments: {query: $trial}, items: entities}
calls:
  - tool: remember
    caller: {id: customer-1, tenant: shop, roles: [customer]}
    arguments: {customer: $trial, text: Prefers email.}
    effects: 1
