model: global.anthropic.claude-sonnet-4-6
prompt_version: 4
tools:
  - list_payments
  - refund_payment
  - search_articles
bounds:
  steps: 20
  cost_usd: 5
  tokens: 2000000
  active_time: 5m
  age: 72h
approval:
  role: approver
  expires: 24h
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
