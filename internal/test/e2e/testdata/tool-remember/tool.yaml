purpose: Remembers something about a customer.
server: {command: [mcp-server-memory]}
risk: reversible_write
tenants: [shop]
timeout: 3s
input:
  customer: {type: string, pattern: '^\w{1,40}$'}
  text: {type: string, maxLength: 200}
call:
  mcp: create_entities
  arguments: {entities: [{name: $key, entityType: $input.customer, observations: [$input.text]}]}
  result: entities.0
output: {id: string from name}
same_call: [customer]
facts: none
idempotency_key: none
look_up: {mcp: open_nodes, arguments: {names: [$key]}, items: entities, settle: 10s}
undo: {mcp: delete_entities, arguments: {entityNames: [$output.id]}}
