# Prices in US dollars per million tokens. An agent can use only a model that is
# listed here, because its cost bound is enforced from these figures. Check them
# against your own Bedrock price list; geographic profiles cost about 10% more.
# Prompt caching is on for every model that has cache prices. Set
# forced_tool_choice and temperature only for a model that accepts them:
# one that does not refuses the whole request.
global.anthropic.claude-haiku-4-5-20251001-v1:0:
  input: 1
  output: 5
  cache_write: 1.25
  cache_read: 0.10
  forced_tool_choice: true
  temperature: true
global.anthropic.claude-sonnet-4-6:
  input: 3
  output: 15
  cache_write: 3.75
  cache_read: 0.30
  forced_tool_choice: true
  temperature: true
global.anthropic.claude-sonnet-5-5:
  input: 2
  output: 10
  cache_write: 2.50
  cache_read: 0.20
global.anthropic.claude-opus-5-5:
  input: 4
  output: 20
  cache_write: 5
  cache_read: 0.20
