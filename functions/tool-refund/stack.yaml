# What this function needs of the stack, beside what its contract says. docs/deploying.md explains the sections.

Parameters:
  StripeReadKeyArn:
    Type: String
    Default: ""
    AllowedPattern: (arn:.+:secretsmanager:.+)?
    Description: A secret that holds a restricted Stripe key, with read access to PaymentIntents and Charges and no more. Leave it empty for no list of payments.
  StripeRefundKeyArn:
    Type: String
    Default: ""
    AllowedPattern: (arn:.+:secretsmanager:.+)?
    Description: A secret that holds a restricted Stripe key, which can read PaymentIntents and write Refunds.
  StripeTenant:
    Type: String
    Default: ""
    Description: The one tenant that owns the Stripe payments that have no tenant mark. Leave it empty, and they are nobody's.

Rules:
  SeparateStripeKeys:
    RuleCondition: !Not [!Equals [!Ref StripeRefundKeyArn, ""]]
    Assertions:
      - Assert: !Not [!Equals [!Ref StripeReadKeyArn, !Ref StripeRefundKeyArn]]
        AssertDescription: The read tool must not hold the key that can refund.

Conditions:
  HasRefunds: !Not [!Equals [!Ref StripeRefundKeyArn, ""]]

Secrets:
  STRIPE_API_KEY: {Parameter: StripeRefundKeyArn, When: HasRefunds}

Settings:
  STRIPE_API_BASE: null
  STRIPE_TENANT: !Ref StripeTenant
