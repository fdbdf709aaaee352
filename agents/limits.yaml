# Limits across all agents. These are built in, and hold without this file. To
# change one, give the same measure and window another figure:
#
# user:
#   - {runs: 20000, per: 1h}
#   - {model_usd: 10, per: 1m}
#   - {model_usd: 200, per: 24h}
#   - {queued_runs: 500}
#   - {open_approvals: 50}
#
# You can add others, such as {tool_calls: 100000, per: 24h}.
user: []
tenant:
  # Nothing else bounds what all of a tenant's callers can spend on models.
  - {model_usd: 2000, per: 24h}
