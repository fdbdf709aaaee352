# The tool's settings and secrets, when it runs against its sandbox.
env:
  GRANT_CREDIT_API_BASE: $SANDBOX_URL
  GRANT_CREDIT_API_KEY: sandbox-key
# A good call, and how many effects the sandbox then counts.
calls:
  - tool: grant_credit
    ask: Add 100 points to acct_1
    caller: {id: customer-1, tenant: shop, roles: [customer], attributes: {customer_id: cus_1}}
    arguments: {account_id: acct_1, points: 100, note: The delivery was late.}
    effects: 1
