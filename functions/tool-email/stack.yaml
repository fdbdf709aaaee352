# What this function needs of the stack, beside what its contract says. docs/deploying.md explains the sections.

Parameters:
  EmailFrom:
    Type: String
    Default: ""
    Description: The sender of every email. Leave it, and the next, empty for no email.
  EmailIdentityArn:
    Type: String
    Default: ""
    AllowedPattern: (arn:.+:ses:.+:identity/.+)?
    Description: The verified SES identity, an address or a domain, that covers the sender.
  EmailRecipients:
    Type: String
    Default: ""
    Description: Whom each tenant may email, such as "shop=@example.com, shop=someone@example.org".
  EmailConfigurationSet:
    Type: String
    Default: ""
    Description: An SES configuration set that records Send events, by which a person can settle an uncertain email.

Conditions:
  HasEmail: !Not [!Equals [!Ref EmailIdentityArn, ""]]

Settings:
  EMAIL_CONFIGURATION_SET: !Ref EmailConfigurationSet

Statements:
  - When: HasEmail
    Effect: Allow
    Action: [ses:SendEmail]
    Resource: !Ref EmailIdentityArn
  - When: HasEmail
    Effect: Allow
    Action: [ses:SendEmail]
    # SES also checks a recipient's identity, if the account has verified it.
    Resource: !Sub arn:${AWS::Partition}:ses:${AWS::Region}:${AWS::AccountId}:identity/*
    Condition:
      StringEquals:
        # The address in EmailFrom, with or without a name before it.
        ses:FromAddress: !Select [0, !Split [">", !Select [1, !Split ["<", !Sub "${EmailFrom}<${EmailFrom}"]]]]
  - When: HasEmail
    Effect: Allow
    Action: [ses:SendEmail]
    # EmailConfigurationSet or, without one, whichever is the identity's default.
    Resource: !Sub arn:${AWS::Partition}:ses:${AWS::Region}:${AWS::AccountId}:configuration-set/*
