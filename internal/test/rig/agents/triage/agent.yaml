model: global.anthropic.claude-sonnet-4-6
prompt_version: 1
temperature: 0
output:
  supplied:
    report_id: run_id
    original_input: input
bounds:
  # One call, and up to two repairs.
  steps: 3
  cost_usd: 3
  reply_tokens: 2048
evals:
  pass_mark: 0.9
