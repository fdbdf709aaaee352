sandbox: tool-refund
env: {STRIPE_API_KEY: sk_test_sandbox}
calls:
  - tool: give_back
    caller: {id: customer-1, tenant: shop, roles: [customer], attributes: {customer_id: cus_sandbox}}
    arguments: {payment_intent: pi_kettle, amount: 1000}
    effects: 1
