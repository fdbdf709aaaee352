model: global.anthropic.claude-sonnet-4-6
prompt_version: 1
tools:
  - list_payments
  - refund_payment
hand_off: true
memory: true
attributes:
  - customer_id
ceilings:
  - name: customer-per-day
    tools: [refund_payment]
    per: attributes.customer_id
    period: day
    money: {gbp: 10000}
  - name: shop-per-day
    tools: [refund_payment]
    per: tenant
    period: day
    money: {gbp: 1000000}
evals:
  pass_mark: 0.9
