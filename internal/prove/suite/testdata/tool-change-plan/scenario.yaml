env:
  PLANS_API_BASE: $SANDBOX_URL
  PLANS_API_KEY: sandbox-key
calls:
  - tool: change_plan
    caller: {id: customer-1, tenant: shop, roles: [customer]}
    arguments: {account_id: acct_1, plan: pro}
    effects: 1
    superseded_by: {account_id: acct_1, plan: basic}
