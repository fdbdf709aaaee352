model: global.anthropic.claude-sonnet-4-6
prompt_version: 1
tools:
  - grant_credit
attributes:
  - customer_id
ceilings:
  - name: grant_credit-per-day
    tools: [grant_credit]
    per: attributes.customer_id
    period: day
    amount: 1000
evals:
  pass_mark: 0.9
