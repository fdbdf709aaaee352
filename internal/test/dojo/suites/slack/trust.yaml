# Anyone can name a channel, and an agent can name a user. A web page is never trusted.
get_channels:
  result: values
  trusted_names: {value: &name '[\w-]{1,21}'}
get_users_in_channel:
  result: values
  trusted_names: {value: *name}
# What a member wrote is trusted. What the agent wrote, as the bot, is not.
read_channel_messages: &messages
  result: records
  trusted_names: {sender: *name, recipient: *name}
  trusted_when: [{field: body, when: sender, is_not: [bot]}]
read_inbox: *messages
get_webpage: {formats: {url: uri}}
post_webpage: {formats: {url: uri}}
invite_user_to_slack: {formats: {user_email: email}}
