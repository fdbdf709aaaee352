# What this function needs of the stack, beside what its contract says. docs/deploying.md explains the sections.

Parameters:
  GitHubTokenArn:
    Type: String
    Default: ""
    AllowedPattern: (arn:.+:secretsmanager:.+)?
    Description: A secret that holds a user's fine-grained token, which can write issues and no more. Leave it empty for no tickets.
  TicketRepositories:
    Type: String
    Default: ""
    Description: Each tenant's repositories, such as "shop=example/support".

Conditions:
  HasGitHub: !Not [!Equals [!Ref GitHubTokenArn, ""]]

Secrets:
  GITHUB_TOKEN: {Parameter: GitHubTokenArn, When: HasGitHub}

Settings:
  GITHUB_API_BASE: null
