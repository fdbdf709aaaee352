# What this function needs of the stack, beside what its contract says. docs/deploying.md explains the sections.

Parameters:
  StripeReadKeyArn:
    Type: String
    Default: ""
    AllowedPattern: (arn:.+:secretsmanager:.+)?
    Description: A secret that holds a restricted Stripe key, with read access to PaymentIntents and Charges and no more. Leave it empty for no list of payments.
  StripeTenant:
    Type: String
    Default: ""
    Description: The one tenant that owns the Stripe payments that have no tenant mark. Leave it empty, and they are nobody's.

Conditions:
  HasPayments: !Not [!Equals [!Ref StripeReadKeyArn, ""]]

Secrets:
  STRIPE_READ_API_KEY: {Parameter: StripeReadKeyArn, When: HasPayments}
  # The key that can refund serves only on a developer's machine.
  STRIPE_API_KEY: null

Settings:
  STRIPE_API_BASE: null
  STRIPE_TENANT: !Ref StripeTenant
