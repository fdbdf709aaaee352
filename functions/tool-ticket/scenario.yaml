env:
  GITHUB_API_BASE: $SANDBOX_URL
  GITHUB_TOKEN: sandbox-token
  TICKET_REPOSITORIES: shop=example/support
calls:
  - tool: create_ticket
    ask: Open a ticket about case-1001
    caller: &caseworker {id: caseworker-1, tenant: shop, roles: [caseworker]}
    arguments: {repository: example/support, reference: case-1001, title: A scan is unreadable, body: Page 3 must be scanned again.}
    effects: 1
  - tool: close_tickets
    ask: Close tickets 2, 3 and 4
    caller: *caseworker
    arguments: {repository: example/support, numbers: [3, 2, 4], resolution: not_planned}
    effects: 2 # 4 is closed already.
