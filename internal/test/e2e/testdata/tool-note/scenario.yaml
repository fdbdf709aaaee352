test_server:
  command: [mcp-server-filesystem, $dir]
  setup:
    - {mcp: write_file, arguments: {path: $dir/$trial, content: END}}
  count: {mcp: read_text_file, arguments: {path: $dir/$trial}, items: content}
calls:
  - tool: note
    caller: {id: customer-1, tenant: shop, roles: [customer]}
    arguments: {path: $dir/$trial, item: buy milk}
    effects: 1
