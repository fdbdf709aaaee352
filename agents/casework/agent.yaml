model: global.anthropic.claude-sonnet-4-6
prompt_version: 1
tools:
  - publish_case_packet
  - send_email
  - create_ticket
  - close_tickets
bounds:
  steps: 12
  cost_usd: 2
ceilings:
  - name: emails-per-day
    tools: [send_email]
    per: user
    period: day
    calls: 20
  - name: tickets-opened-per-day
    tools: [create_ticket]
    per: user
    period: day
    calls: 20
  - name: tickets-closed-per-day
    tools: [close_tickets]
    per: user
    period: day
    amount: 20
  - name: office-emails-per-day
    tools: [send_email]
    per: tenant
    period: day
    calls: 500
  - name: office-tickets-opened-per-day
    tools: [create_ticket]
    per: tenant
    period: day
    calls: 500
  - name: office-tickets-closed-per-day
    tools: [close_tickets]
    per: tenant
    period: day
    amount: 500
evals:
  pass_mark: 0.9
