env:
  EMAIL_FROM: cases@example.com
  EMAIL_RECIPIENTS: shop=@example.com
calls:
  - tool: send_email
    ask: Email the client about case-1001
    caller: {id: caseworker-1, tenant: shop, roles: [caseworker]}
    arguments: {to: Client@example.com, reference: case-1001, subject: Your case, body: The packet for your case is ready.}
    effects: 1
