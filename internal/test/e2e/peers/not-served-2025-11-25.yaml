# What the conformance suite requires of this revision, and Interlock does not serve.
server:
  # Only tools are served: no prompts, resources or completions.
  - completion-complete
  - prompts-list
  - prompts-get-simple
  - prompts-get-with-args
  - prompts-get-embedded-resource
  - prompts-get-with-image
  - resources-list
  - resources-read-text
  - resources-read-binary
  - resources-templates-read
  - resources-subscribe
  - resources-unsubscribe
  # A result is JSON, in one piece.
  - tools-call-image
  - tools-call-audio
  - tools-call-embedded-resource
  - tools-call-mixed-content
  - tools-call-with-progress
  - tools-call-with-logging
  # The client is never asked anything, since its answer could be no approval.
  - tools-call-sampling
  - tools-call-elicitation
  - elicitation-sep1034-defaults
  - elicitation-sep1330-enums
  # There are no sessions, which earns a warning.
  - server-sse-multiple-streams:server-sse-multiple-streams-session
