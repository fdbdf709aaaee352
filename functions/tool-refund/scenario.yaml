env:
  STRIPE_API_BASE: $SANDBOX_URL
  STRIPE_API_KEY: sk_test_sandbox
  STRIPE_TENANT: shop
calls:
  - tool: refund_payment
    ask: Refund 10.00 of pi_kettle
    caller: {id: customer-1, tenant: shop, roles: [customer], attributes: {customer_id: cus_sandbox}}
    # Under half of the payment, so that only the tool can stop a second refund.
    arguments: {payment_id: pi_kettle, amount_minor: 1000, currency: GBP, reason: The kettle leaks.}
    effects: 1
