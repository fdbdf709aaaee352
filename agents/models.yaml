# Prices in US dollars per million tokens. An agent can use only a model that is
# listed here, because its cost bound is enforced from these figures. They come from
# public price tables, so check them against your own Bedrock price list: they differ
# by Region and by profile. Prices are all that an entry needs. docs/agents.md has the other keys.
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
us.anthropic.claude-sonnet-4-6:
  input: 3.30
  output: 16.50
  cache_write: 4.125
  cache_read: 0.33
  forced_tool_choice: true
  temperature: true
eu.anthropic.claude-sonnet-4-6:
  input: 3.30
  output: 16.50
  cache_write: 4.125
  cache_read: 0.33
  forced_tool_choice: true
  temperature: true
global.amazon.nova-2-lite-v1:0:
  input: 0.30
  output: 2.50
  cache_read: 0.075
  forced_tool_choice: true
  temperature: true
us.amazon.nova-pro-v1:0:
  input: 0.80
  output: 3.20
  cache_read: 0.20
  forced_tool_choice: true
  temperature: true
us.meta.llama4-maverick-17b-instruct-v1:0:
  input: 0.24
  output: 0.97
  temperature: true
# These three are served in the stack's own Region. The prices are those of the US Regions.
mistral.mistral-large-3-675b-instruct:
  input: 0.50
  output: 1.50
  temperature: true
qwen.qwen3-235b-a22b-2507-v1:0:
  input: 0.22
  output: 0.88
  temperature: true
openai.gpt-oss-120b-1:0:
  input: 0.15
  output: 0.60
  temperature: true
