# The function that browsers call. An HTTP API cannot stream, so it has a function URL, and checks tokens itself.

Parameters:
  AllowedOrigins:
    Type: String
    Default: ""
    AllowedPattern: "( *https?://[^/*, ]+/? *(,|$))*"
    Description: The origins of the pages that may call ChatUrl, such as https://shop.example.com, separated by commas. It needs a JwtIssuer.
  MaxConcurrentChats:
    Type: Number
    Default: 100
    MinValue: 1
    Description: How many requests ChatUrl serves at once in prod. A stream counts for as long as it is open.

Conditions:
  # So that no stack has a public URL which its owner did not ask for.
  HasChat: !And [!Condition HasJwt, !Not [!Equals [!Ref AllowedOrigins, ""]]]

Rules:
  WholeChatSettings:
    RuleCondition: !Not [!Equals [!Ref AllowedOrigins, ""]]
    Assertions:
      - Assert: !Not [!Equals [!Ref JwtIssuer, ""]]
        AssertDescription: AllowedOrigins needs a JwtIssuer.

Resources:
  ChatFunction:
    Type: AWS::Serverless::Function
    Condition: HasChat
    Metadata: {BuildMethod: makefile}
    Properties:
      Role: !GetAtt ChatRole.Arn
      Description: !If [IsProd, !GetAtt ReleaseGate.Record, !Ref AWS::NoValue]
      Timeout: 300
      ReservedConcurrentExecutions: !If [IsProd, !Ref MaxConcurrentChats, !Ref AWS::NoValue]
      Environment:
        Variables:
          RUNS_TABLE: !Ref RunsTable
          DECISIONS_TABLE: !Ref DecisionsTable
          CARDS_TABLE: !Ref CardsTable
          DRAFTS_TABLE: !Ref DraftsTable
          ATTACHMENTS_BUCKET: !Ref AttachmentsBucket
          QUEUE_URL: !Ref Queue
          MAX_CONCURRENT_RUNS: !Ref MaxConcurrentRuns
          JWT_ISSUER: !Ref JwtIssuer
          JWT_AUDIENCE: !Ref JwtAudience
          TENANT_CLAIM: !Ref TenantClaim
          ROLES_CLAIM: !Ref RolesClaim
          ATTRIBUTE_CLAIMS: !Ref AttributeClaims
          ALLOWED_ORIGINS: !Ref AllowedOrigins
          SECRET_FINGERPRINTS: !Ref SecretFingerprints

  ChatRole:
    Type: AWS::IAM::Role
    Condition: HasChat
    Properties:
      AssumeRolePolicyDocument: {Version: "2012-10-17", Statement: [{Effect: Allow, Action: sts:AssumeRole, Principal: {Service: lambda.amazonaws.com}}]}
      ManagedPolicyArns: [!Ref LoggingPolicy]
      Policies:
        - PolicyName: own
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - Effect: Allow
                Action: [dynamodb:GetItem, dynamodb:Query, dynamodb:PutItem, dynamodb:DeleteItem]
                Resource: !GetAtt RunsTable.Arn
              - Effect: Allow
                Action: [dynamodb:GetItem, dynamodb:PutItem]
                Resource: !GetAtt DecisionsTable.Arn
                # Not the pauses, which are for operators.
                Condition: {"ForAllValues:StringLike": {"dynamodb:LeadingKeys": ["decision#*"]}}
              - Effect: Allow
                Action: [dynamodb:GetItem]
                Resource: !GetAtt CardsTable.Arn
              - Effect: Allow
                Action: [dynamodb:GetItem, dynamodb:PutItem]
                Resource: !GetAtt DraftsTable.Arn
              - Effect: Allow
                Action: [s3:GetObject, s3:PutObject, s3:DeleteObject]
                # Any run's files.
                Resource: !Sub ${AttachmentsBucket.Arn}/run_*
              - Effect: Allow
                Action: [s3:ListBucket]
                Resource: !GetAtt AttachmentsBucket.Arn
              - Effect: Allow
                Action: [states:SendTaskSuccess]
                # IAM has no resource type for a task token.
                Resource: "*"
              - Effect: Allow
                Action: [sqs:SendMessage]
                Resource: !GetAtt Queue.Arn

  ChatFunctionUrl:
    Type: AWS::Lambda::Url
    Condition: HasChat
    Properties: {TargetFunctionArn: !GetAtt ChatFunction.Arn, AuthType: NONE, InvokeMode: RESPONSE_STREAM}

  # A function URL needs both of these.
  ChatUrlPermission:
    Type: AWS::Lambda::Permission
    Condition: HasChat
    Properties: {FunctionName: !Ref ChatFunction, Action: lambda:InvokeFunctionUrl, Principal: "*", FunctionUrlAuthType: NONE}

  ChatInvokePermission:
    Type: AWS::Lambda::Permission
    Condition: HasChat
    Properties: {FunctionName: !Ref ChatFunction, Action: lambda:InvokeFunction, Principal: "*", InvokedViaFunctionUrl: true}

Outputs:
  ChatUrl:
    Condition: HasChat
    Description: The API for browsers, which streams.
    Value: !GetAtt ChatFunctionUrl.FunctionUrl
