# The Slack app that docs/slack.md sets up.
display_information:
  name: Interlock
  description: Asks for approval of what agents want to do.
features:
  bot_user:
    display_name: Interlock
oauth_config:
  scopes:
    bot:
      - chat:write
      # These two let it find a card that it posted without hearing so, and not post another.
      - channels:history
      - groups:history
      # Only Enterprise Grid needs this, to tell the organisation's members from outsiders in a shared channel.
      - users:read
settings:
  interactivity:
    is_enabled: true
    # Replace this with the stack's SlackUrl output.
    request_url: https://example.com/slack/interactions
  org_deploy_enabled: false
  socket_mode_enabled: false
  token_rotation_enabled: false
