sandbox: tool-refund
env:
  STRIPE_API_BASE: $SANDBOX_URL
  STRIPE_READ_API_KEY: rk_test_sandbox
  STRIPE_TENANT: shop
calls:
  - tool: list_payments
    ask: List my payments
    caller: {id: customer-1, tenant: shop, roles: [customer], attributes: {customer_id: cus_sandbox}}
    arguments: {}
