purpose: Adds a line to a file's list of things to do.
server: {command: [mcp-server-filesystem, .]}
risk: material_effect
tenants: [shop]
timeout: 3s
input:
  path: {type: string, pattern: '^[\w/.-]{1,200}$'}
  item: {type: string, pattern: '^[a-z ]{1,40}$'}
call:
  mcp: edit_file
  arguments: {edits: [{oldText: END, newText: "- $input.item ($key)\nEND"}]}
  refusals: ['^Could not find exact match']
same_call: [path, item]
facts: none
idempotency_key: none
look_up: {mcp: read_text_file, arguments: {path: $input.path}, items: content, contains: {text: $key}, settle: 10s}
