# Rate limits and quotas, across all agents. None is set, because the right
# figures depend on your traffic. For example:
#
# user:
#   - {runs: 20, per: 1m}
#   - {tool_calls: 2000, per: 24h}
#   - {model_usd: 10, per: 24h}
# tenant:
#   - {runs: 1000, per: 1m}
#   - {model_usd: 500, per: 24h}
user: []
tenant: []
