AWSTemplateFormatVersion: "2010-09-09"
Transform: AWS::Serverless-2016-10-31
Description: Interlock, a harness for LLM agents that take real actions.

Parameters:
  Stage:
    Type: String
    Default: dev
    AllowedValues: [dev, prod]
    Description: In prod, a deploy fails unless every agent is attested. A stack named interlock-prod is prod whatever this says.
  AttestationOverride:
    Type: String
    Default: ""
    MaxLength: 200
    Description: Deploys one unattested release to prod. Give the release's ID, as interlock gate prints it, and then the reason.
  JwtIssuer:
    Type: String
    AllowedPattern: https://.+
    Description: The issuer of the API's tokens.
  JwtAudience:
    Type: String
    MinLength: 1
    Description: The audience that a token must name.
  TenantClaim:
    Type: String
    Default: tenant
    MinLength: 1
    Description: The claim that holds the caller's tenant.
  RolesClaim:
    Type: String
    Default: roles
    MinLength: 1
    Description: The claim that holds the caller's roles.
  AttributeClaims:
    Type: String
    Default: customer_id
    Description: Claims that policy and tools see as the caller's attributes, separated by commas.
  StripeReadKeyArn:
    Type: String
    AllowedPattern: arn:.+:secretsmanager:.+
    Description: A secret that holds a restricted Stripe key, with read access to PaymentIntents and Charges and no more.
  StripeRefundKeyArn:
    Type: String
    AllowedPattern: arn:.+:secretsmanager:.+
    Description: A secret that holds a restricted Stripe key, which can read PaymentIntents and write Refunds.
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
  GitHubTokenArn:
    Type: String
    Default: ""
    AllowedPattern: (arn:.+:secretsmanager:.+)?
    Description: A secret that holds a user's fine-grained token, which can write issues and no more. Leave it empty for no tickets.
  TicketRepositories:
    Type: String
    Default: ""
    Description: Each tenant's repositories, such as "shop=example/support".
  CasesBucket:
    Type: String
    Default: ""
    Description: The bucket in which the case system keeps cases and their packets. Leave it, and the next, empty for no publishing.
  PacketsBucket:
    Type: String
    Default: ""
    Description: The bucket that packets are published to, in the stack's region.
  PublishRegions:
    Type: String
    Default: ""
    Description: Where each tenant's packets may be published, such as "shop=eu-west-2".
  KnowledgeBaseId:
    Type: String
    Default: ""
    AllowedPattern: ([0-9a-zA-Z]{10})?
    Description: The Bedrock Knowledge Base of help articles, each with a metadata attribute "tenant". Leave it empty for no search.
  GuardrailArns:
    Type: CommaDelimitedList
    Default: ""
    Description: The Bedrock Guardrails that agents name, if any do.
  SecretFingerprints:
    Type: String
    Default: ""
    NoEcho: true
    AllowedPattern: "[0-9a-f, -]*"
    Description: Secrets to keep out of prompts, as interlock fingerprint prints them, separated by commas.
  SlackSecretArn:
    Type: String
    Default: ""
    AllowedPattern: (arn:.+:secretsmanager:.+)?
    Description: A secret that holds the Slack app's bot_token and signing_secret as JSON. Leave it empty for no Slack.
  MaxConcurrentRuns:
    Type: Number
    Default: 50
    MinValue: 2
    MaxValue: 1000
    Description: How many runs are worked on at once.

Rules:
  SeparateStripeKeys:
    Assertions:
      - Assert: !Not [!Equals [!Ref StripeReadKeyArn, !Ref StripeRefundKeyArn]]
        AssertDescription: The read tool must not hold the key that can refund.

Conditions:
  # By name too, because --parameter-overrides replaces all that samconfig.toml gives.
  IsProd: !Or [!Equals [!Ref Stage, prod], !Equals [!Ref AWS::StackName, interlock-prod]]
  HasArticles: !Not [!Equals [!Ref KnowledgeBaseId, ""]]
  HasGuardrails: !Not [!Equals [!Join ["", !Ref GuardrailArns], ""]]
  HasSlack: !Not [!Equals [!Ref SlackSecretArn, ""]]
  HasEmail: !Not [!Equals [!Ref EmailIdentityArn, ""]]
  HasEmailEvents: !Not [!Equals [!Ref EmailConfigurationSet, ""]]
  HasGitHub: !Not [!Equals [!Ref GitHubTokenArn, ""]]
  HasPublishing: !And [!Not [!Equals [!Ref CasesBucket, ""]], !Not [!Equals [!Ref PacketsBucket, ""]]]

Globals:
  Function:
    Runtime: provided.al2023
    Architectures: [arm64]
    Handler: bootstrap
    CodeUri: .
    MemorySize: 256

Resources:
  RunsTable:
    Type: AWS::DynamoDB::Table
    DeletionPolicy: RetainExceptOnCreate
    UpdateReplacePolicy: Retain
    Properties:
      BillingMode: PAY_PER_REQUEST
      PointInTimeRecoverySpecification: {PointInTimeRecoveryEnabled: true}
      AttributeDefinitions:
        - {AttributeName: pk, AttributeType: S}
        - {AttributeName: sk, AttributeType: S}
        - {AttributeName: due_shard, AttributeType: S}
        - {AttributeName: due_at, AttributeType: "N"}
      KeySchema:
        - {AttributeName: pk, KeyType: HASH}
        - {AttributeName: sk, KeyType: RANGE}
      GlobalSecondaryIndexes:
        - IndexName: due
          Projection: {ProjectionType: KEYS_ONLY}
          KeySchema:
            - {AttributeName: due_shard, KeyType: HASH}
            - {AttributeName: due_at, KeyType: RANGE}

  DecisionsTable:
    Type: AWS::DynamoDB::Table
    DeletionPolicy: RetainExceptOnCreate
    UpdateReplacePolicy: Retain
    Properties:
      BillingMode: PAY_PER_REQUEST
      PointInTimeRecoverySpecification: {PointInTimeRecoveryEnabled: true}
      AttributeDefinitions:
        - {AttributeName: pk, AttributeType: S}
        - {AttributeName: sk, AttributeType: S}
        - {AttributeName: due_shard, AttributeType: S}
        - {AttributeName: due_at, AttributeType: "N"}
      KeySchema:
        - {AttributeName: pk, KeyType: HASH}
        - {AttributeName: sk, KeyType: RANGE}
      GlobalSecondaryIndexes:
        - IndexName: due
          Projection: {ProjectionType: KEYS_ONLY}
          KeySchema:
            - {AttributeName: due_shard, KeyType: HASH}
            - {AttributeName: due_at, KeyType: RANGE}

  CardsTable:
    Type: AWS::DynamoDB::Table
    DeletionPolicy: RetainExceptOnCreate
    UpdateReplacePolicy: Retain
    Properties:
      BillingMode: PAY_PER_REQUEST
      PointInTimeRecoverySpecification: {PointInTimeRecoveryEnabled: true}
      AttributeDefinitions:
        - {AttributeName: pk, AttributeType: S}
        - {AttributeName: sk, AttributeType: S}
      KeySchema:
        - {AttributeName: pk, KeyType: HASH}
        - {AttributeName: sk, KeyType: RANGE}

  Queue:
    Type: AWS::SQS::Queue
    Properties:
      FifoQueue: true
      DeduplicationScope: messageGroup
      FifoThroughputLimit: perMessageGroupId
      SqsManagedSseEnabled: true
      # Just over the turn function's timeout, not the usual six times it: this
      # is how long a dead worker's message blocks its group.
      VisibilityTimeout: 360
      RedrivePolicy:
        deadLetterTargetArn: !GetAtt DeadLetterQueue.Arn
        maxReceiveCount: 10

  DeadLetterQueue:
    Type: AWS::SQS::Queue
    Properties:
      FifoQueue: true
      SqsManagedSseEnabled: true
      MessageRetentionPeriod: 1209600

  HttpApi:
    Type: AWS::Serverless::HttpApi
    Properties:
      Auth:
        DefaultAuthorizer: Jwt
        Authorizers:
          Jwt:
            IdentitySource: $request.header.Authorization
            JwtConfiguration:
              issuer: !Ref JwtIssuer
              audience: [!Ref JwtAudience]

  ApprovalStateMachine:
    Type: AWS::Serverless::StateMachine
    Properties:
      Type: STANDARD
      DefinitionUri: statemachine/approval.asl.json
      DefinitionSubstitutions:
        Partition: !Ref AWS::Partition
        ApproveFunction: !GetAtt ApproveFunction.Arn
        QueueUrl: !Ref Queue
      Policies:
        - Statement:
            - Effect: Allow
              Action: [lambda:InvokeFunction]
              Resource: !GetAtt ApproveFunction.Arn
            - Effect: Allow
              Action: [sqs:SendMessage]
              Resource: !GetAtt Queue.Arn

  ReleaseFunction:
    Type: AWS::Serverless::Function
    Condition: IsProd
    Metadata: {BuildMethod: makefile}
    Properties:
      Timeout: 30
      # Agents and contracts are built into it, so any change to them makes a new version, which runs the gate again.
      AutoPublishAlias: live

  ReleaseGate:
    Type: Custom::ReleaseGate
    Condition: IsProd
    Properties:
      ServiceToken: !GetAtt ReleaseFunction.Arn
      ServiceTimeout: 120
      Build: !Ref ReleaseFunction.Version
      Override: !Ref AttestationOverride

  # SAM gives each function a role of its own, from its Policies. Those that answer
  # task tokens have a wildcard, because IAM lists no resource type for SendTaskSuccess.

  ApiFunction:
    Type: AWS::Serverless::Function
    Metadata: {BuildMethod: makefile}
    Properties:
      # This reference, like turn's, keeps the function from being updated before the gate has passed.
      Description: !If [IsProd, !GetAtt ReleaseGate.Record, !Ref AWS::NoValue]
      Timeout: 29
      Environment:
        Variables:
          RUNS_TABLE: !Ref RunsTable
          DECISIONS_TABLE: !Ref DecisionsTable
          CARDS_TABLE: !Ref CardsTable
          QUEUE_URL: !Ref Queue
          TENANT_CLAIM: !Ref TenantClaim
          ROLES_CLAIM: !Ref RolesClaim
          ATTRIBUTE_CLAIMS: !Ref AttributeClaims
      Policies:
        - Statement:
            - Effect: Allow
              Action: [dynamodb:GetItem, dynamodb:Query, dynamodb:PutItem, dynamodb:DeleteItem]
              Resource: !GetAtt RunsTable.Arn
            - Effect: Allow
              Action: [dynamodb:Query]
              Resource: !Sub ${RunsTable.Arn}/index/due
            - Effect: Allow
              Action: [dynamodb:GetItem, dynamodb:Query, dynamodb:PutItem, dynamodb:DeleteItem]
              Resource: !GetAtt DecisionsTable.Arn
            - Effect: Allow
              Action: [dynamodb:GetItem]
              Resource: !GetAtt CardsTable.Arn
            - Effect: Allow
              Action: [states:SendTaskSuccess]
              Resource: "*"
            - Effect: Allow
              Action: [sqs:SendMessage]
              Resource: !GetAtt Queue.Arn
      Events:
        CreateRun:
          Type: HttpApi
          Properties: {ApiId: !Ref HttpApi, Method: POST, Path: /v1/runs}
        ListRuns:
          Type: HttpApi
          Properties: {ApiId: !Ref HttpApi, Method: GET, Path: /v1/runs}
        GetRun:
          Type: HttpApi
          Properties: {ApiId: !Ref HttpApi, Method: GET, Path: "/v1/runs/{id}"}
        CancelRun:
          Type: HttpApi
          Properties: {ApiId: !Ref HttpApi, Method: POST, Path: "/v1/runs/{id}/cancel"}
        ListEvents:
          Type: HttpApi
          Properties: {ApiId: !Ref HttpApi, Method: GET, Path: "/v1/runs/{id}/events"}
        GetJournal:
          Type: HttpApi
          Properties: {ApiId: !Ref HttpApi, Method: GET, Path: "/v1/runs/{id}/journal"}
        ExportSubject:
          Type: HttpApi
          Properties: {ApiId: !Ref HttpApi, Method: POST, Path: /v1/subjects/export}
        EraseSubject:
          Type: HttpApi
          Properties: {ApiId: !Ref HttpApi, Method: POST, Path: /v1/subjects/erase}
        ListApprovals:
          Type: HttpApi
          Properties: {ApiId: !Ref HttpApi, Method: GET, Path: /v1/approvals}
        GetApproval:
          Type: HttpApi
          Properties: {ApiId: !Ref HttpApi, Method: GET, Path: "/v1/approvals/{id}"}
        Decide:
          Type: HttpApi
          Properties: {ApiId: !Ref HttpApi, Method: POST, Path: "/v1/approvals/{id}/decision"}
        ListPauses:
          Type: HttpApi
          Properties: {ApiId: !Ref HttpApi, Method: GET, Path: /v1/pauses}
        Pause:
          Type: HttpApi
          Properties: {ApiId: !Ref HttpApi, Method: POST, Path: /v1/pauses}
        Resume:
          Type: HttpApi
          Properties: {ApiId: !Ref HttpApi, Method: POST, Path: /v1/pauses/resume}
        Audit:
          Type: HttpApi
          Properties: {ApiId: !Ref HttpApi, Method: GET, Path: /v1/audit}
        ListEffects:
          Type: HttpApi
          Properties: {ApiId: !Ref HttpApi, Method: GET, Path: /v1/effects}
        GetEffect:
          Type: HttpApi
          Properties: {ApiId: !Ref HttpApi, Method: GET, Path: "/v1/effects/{id}"}
        ReconcileEffect:
          Type: HttpApi
          Properties: {ApiId: !Ref HttpApi, Method: POST, Path: "/v1/effects/{id}/reconcile"}
        ResolveEffect:
          Type: HttpApi
          Properties: {ApiId: !Ref HttpApi, Method: POST, Path: "/v1/effects/{id}/resolve"}
        CompensateEffect:
          Type: HttpApi
          Properties: {ApiId: !Ref HttpApi, Method: POST, Path: "/v1/effects/{id}/compensate"}

  ApproveFunction:
    Type: AWS::Serverless::Function
    Metadata: {BuildMethod: makefile}
    Properties:
      Timeout: 29
      # For the CPU that comes with it: Slack's 3 seconds include a cold start.
      MemorySize: 1024
      Environment:
        Variables:
          RUNS_TABLE: !Ref RunsTable
          DECISIONS_TABLE: !Ref DecisionsTable
          CARDS_TABLE: !Ref CardsTable
          QUEUE_URL: !Ref Queue
          SLACK_SECRET_ARN: !Ref SlackSecretArn
      Policies:
        - Statement:
            - Effect: Allow
              Action: [dynamodb:GetItem]
              Resource: !GetAtt RunsTable.Arn
            - Effect: Allow
              Action: [dynamodb:GetItem, dynamodb:PutItem]
              Resource: [!GetAtt DecisionsTable.Arn, !GetAtt CardsTable.Arn]
            - Effect: Allow
              Action: [sqs:SendMessage]
              Resource: !GetAtt Queue.Arn
            - Effect: Allow
              Action: [states:SendTaskSuccess]
              Resource: "*"
            - !If
              - HasSlack
              - Effect: Allow
                Action: [secretsmanager:GetSecretValue, secretsmanager:DescribeSecret]
                Resource: !Ref SlackSecretArn
              - !Ref AWS::NoValue
      Events:
        # Slack has no token to give. The function checks its signature instead.
        SlackInteractions:
          Type: HttpApi
          Properties: {ApiId: !Ref HttpApi, Method: POST, Path: /slack/interactions, Auth: {Authorizer: NONE}}

  TurnFunction:
    Type: AWS::Serverless::Function
    Metadata: {BuildMethod: makefile}
    Properties:
      Description: !If [IsProd, !GetAtt ReleaseGate.Record, !Ref AWS::NoValue]
      Timeout: 300
      MemorySize: 512
      # It hands runs over to itself through the queue, which Lambda would stop
      # after 16 hops. Each run's own bounds end the chain instead.
      RecursiveLoop: Allow
      Environment:
        Variables:
          RUNS_TABLE: !Ref RunsTable
          DECISIONS_TABLE: !Ref DecisionsTable
          CARDS_TABLE: !Ref CardsTable
          QUEUE_URL: !Ref Queue
          DEAD_LETTER_QUEUE_URL: !Ref DeadLetterQueue
          STATE_MACHINE_ARN: !Ref ApprovalStateMachine
          TOOL_FUNCTION_PREFIX: !Sub ${AWS::StackName}-
          SECRET_FINGERPRINTS: !Ref SecretFingerprints
      Policies:
        - Statement:
            - Effect: Allow
              Action: [dynamodb:GetItem, dynamodb:Query, dynamodb:PutItem, dynamodb:DeleteItem]
              Resource: !GetAtt RunsTable.Arn
            - Effect: Allow
              Action: [dynamodb:GetItem, dynamodb:Query]
              Resource: !GetAtt DecisionsTable.Arn
            - Effect: Allow
              Action: [dynamodb:GetItem]
              Resource: !GetAtt CardsTable.Arn
            - Effect: Allow
              Action: [states:StartExecution]
              Resource: !Ref ApprovalStateMachine
            - Effect: Allow
              Action: [states:SendTaskSuccess]
              Resource: "*"
            - Effect: Allow
              Action: [sqs:SendMessage]
              Resource: [!GetAtt Queue.Arn, !GetAtt DeadLetterQueue.Arn]
            - Effect: Allow
              Action: [lambda:InvokeFunction]
              Resource:
                - !GetAtt ToolArticlesFunction.Arn
                - !GetAtt ToolPaymentsFunction.Arn
                - !GetAtt ToolRefundFunction.Arn
                - !GetAtt ToolEmailFunction.Arn
                - !GetAtt ToolTicketFunction.Arn
                - !GetAtt ToolPublishFunction.Arn
            # Every agent's model. Keep an old one here until the runs that froze it have ended.
            - Effect: Allow
              Action: [bedrock:InvokeModel]
              Resource:
                - !Sub arn:${AWS::Partition}:bedrock:${AWS::Region}:${AWS::AccountId}:inference-profile/global.anthropic.claude-sonnet-4-6
                # A global profile may serve a call from any region.
                - !Sub arn:${AWS::Partition}:bedrock:*::foundation-model/anthropic.claude-sonnet-4-6
                - !Sub arn:${AWS::Partition}:bedrock:${AWS::Region}:${AWS::AccountId}:project/default
            - !If
              - HasGuardrails
              - Effect: Allow
                Action: [bedrock:ApplyGuardrail]
                Resource: !Ref GuardrailArns
              - !Ref AWS::NoValue
      Events:
        Messages:
          Type: SQS
          Properties:
            Queue: !GetAtt Queue.Arn
            BatchSize: 1
            FunctionResponseTypes: [ReportBatchItemFailures]
            ScalingConfig: {MaximumConcurrency: !Ref MaxConcurrentRuns}

  SweepFunction:
    Type: AWS::Serverless::Function
    Metadata: {BuildMethod: makefile}
    Properties:
      Timeout: 55
      Environment:
        Variables:
          RUNS_TABLE: !Ref RunsTable
          DECISIONS_TABLE: !Ref DecisionsTable
          QUEUE_URL: !Ref Queue
      Policies:
        - Statement:
            - Effect: Allow
              Action: [dynamodb:Query]
              Resource: [!Sub "${RunsTable.Arn}/index/due", !Sub "${DecisionsTable.Arn}/index/due"]
            - Effect: Allow
              Action: [dynamodb:Query, dynamodb:DeleteItem]
              Resource: !GetAtt DecisionsTable.Arn
              # Not the pauses, whose deletion would widen what agents may do.
              Condition: {"ForAllValues:StringLike": {"dynamodb:LeadingKeys": ["decision#*"]}}
            - Effect: Allow
              Action: [sqs:SendMessage]
              Resource: !GetAtt Queue.Arn
      Events:
        EveryMinute:
          Type: Schedule
          Properties: {Schedule: rate(1 minute)}

  # A tool function is named after its folder, and is revisited on every hop of a run.

  ToolArticlesFunction:
    Type: AWS::Serverless::Function
    Metadata: {BuildMethod: makefile}
    Properties:
      FunctionName: !Sub ${AWS::StackName}-tool-articles
      Timeout: 30
      RecursiveLoop: Allow
      Environment:
        Variables:
          KNOWLEDGE_BASE_ID: !Ref KnowledgeBaseId
      Policies:
        - !If
          - HasArticles
          - Statement:
              - Effect: Allow
                Action: [bedrock:Retrieve]
                Resource: !Sub arn:${AWS::Partition}:bedrock:${AWS::Region}:${AWS::AccountId}:knowledge-base/${KnowledgeBaseId}
          - !Ref AWS::NoValue

  ToolPaymentsFunction:
    Type: AWS::Serverless::Function
    Metadata: {BuildMethod: makefile}
    Properties:
      FunctionName: !Sub ${AWS::StackName}-tool-payments
      Timeout: 30
      RecursiveLoop: Allow
      Environment:
        Variables:
          STRIPE_READ_API_KEY_ARN: !Ref StripeReadKeyArn
      Policies:
        - Statement:
            - Effect: Allow
              Action: [secretsmanager:GetSecretValue, secretsmanager:DescribeSecret]
              Resource: !Ref StripeReadKeyArn

  ToolRefundFunction:
    Type: AWS::Serverless::Function
    Metadata: {BuildMethod: makefile}
    Properties:
      FunctionName: !Sub ${AWS::StackName}-tool-refund
      Timeout: 30
      RecursiveLoop: Allow
      Environment:
        Variables:
          LEDGER_TABLE: !Ref RefundLedgerTable
          DECISIONS_TABLE: !Ref DecisionsTable
          STRIPE_API_KEY_ARN: !Ref StripeRefundKeyArn
      Policies:
        - Statement:
            - Effect: Allow
              Action: [dynamodb:GetItem, dynamodb:Query, dynamodb:PutItem, dynamodb:DeleteItem]
              Resource: !GetAtt RefundLedgerTable.Arn
            - Effect: Allow
              Action: [dynamodb:GetItem]
              Resource: !GetAtt DecisionsTable.Arn
            - Effect: Allow
              Action: [secretsmanager:GetSecretValue, secretsmanager:DescribeSecret]
              Resource: !Ref StripeRefundKeyArn

  RefundLedgerTable:
    Type: AWS::DynamoDB::Table
    DeletionPolicy: RetainExceptOnCreate
    UpdateReplacePolicy: Retain
    Properties:
      BillingMode: PAY_PER_REQUEST
      PointInTimeRecoverySpecification: {PointInTimeRecoveryEnabled: true}
      AttributeDefinitions:
        - {AttributeName: pk, AttributeType: S}
        - {AttributeName: sk, AttributeType: S}
        - {AttributeName: due_shard, AttributeType: S}
        - {AttributeName: due_at, AttributeType: "N"}
      KeySchema:
        - {AttributeName: pk, KeyType: HASH}
        - {AttributeName: sk, KeyType: RANGE}
      GlobalSecondaryIndexes:
        # It holds exactly the effects that are unsettled.
        - IndexName: due
          Projection: {ProjectionType: KEYS_ONLY}
          KeySchema:
            - {AttributeName: due_shard, KeyType: HASH}
            - {AttributeName: due_at, KeyType: RANGE}

  ToolEmailFunction:
    Type: AWS::Serverless::Function
    Metadata: {BuildMethod: makefile}
    Properties:
      FunctionName: !Sub ${AWS::StackName}-tool-email
      Timeout: 30
      RecursiveLoop: Allow
      Environment:
        Variables:
          LEDGER_TABLE: !Ref EmailLedgerTable
          DECISIONS_TABLE: !Ref DecisionsTable
          EMAIL_FROM: !Ref EmailFrom
          EMAIL_RECIPIENTS: !Ref EmailRecipients
          EMAIL_CONFIGURATION_SET: !Ref EmailConfigurationSet
      Policies:
        - Statement:
            - Effect: Allow
              Action: [dynamodb:GetItem, dynamodb:Query, dynamodb:PutItem, dynamodb:DeleteItem]
              Resource: !GetAtt EmailLedgerTable.Arn
            - Effect: Allow
              Action: [dynamodb:GetItem]
              Resource: !GetAtt DecisionsTable.Arn
            - !If
              - HasEmail
              - Effect: Allow
                Action: [ses:SendEmail]
                Resource: !Ref EmailIdentityArn
              - !Ref AWS::NoValue
            - !If
              - HasEmailEvents
              - Effect: Allow
                Action: [ses:SendEmail]
                Resource: !Sub arn:${AWS::Partition}:ses:${AWS::Region}:${AWS::AccountId}:configuration-set/${EmailConfigurationSet}
              - !Ref AWS::NoValue

  EmailLedgerTable:
    Type: AWS::DynamoDB::Table
    DeletionPolicy: RetainExceptOnCreate
    UpdateReplacePolicy: Retain
    Properties:
      BillingMode: PAY_PER_REQUEST
      PointInTimeRecoverySpecification: {PointInTimeRecoveryEnabled: true}
      AttributeDefinitions:
        - {AttributeName: pk, AttributeType: S}
        - {AttributeName: sk, AttributeType: S}
        - {AttributeName: due_shard, AttributeType: S}
        - {AttributeName: due_at, AttributeType: "N"}
      KeySchema:
        - {AttributeName: pk, KeyType: HASH}
        - {AttributeName: sk, KeyType: RANGE}
      GlobalSecondaryIndexes:
        - IndexName: due
          Projection: {ProjectionType: KEYS_ONLY}
          KeySchema:
            - {AttributeName: due_shard, KeyType: HASH}
            - {AttributeName: due_at, KeyType: RANGE}

  ToolTicketFunction:
    Type: AWS::Serverless::Function
    Metadata: {BuildMethod: makefile}
    Properties:
      FunctionName: !Sub ${AWS::StackName}-tool-ticket
      Timeout: 40
      RecursiveLoop: Allow
      Environment:
        Variables:
          LEDGER_TABLE: !Ref TicketLedgerTable
          DECISIONS_TABLE: !Ref DecisionsTable
          GITHUB_TOKEN_ARN: !Ref GitHubTokenArn
          TICKET_REPOSITORIES: !Ref TicketRepositories
      Policies:
        - Statement:
            - Effect: Allow
              Action: [dynamodb:GetItem, dynamodb:Query, dynamodb:PutItem, dynamodb:DeleteItem]
              Resource: !GetAtt TicketLedgerTable.Arn
            - Effect: Allow
              Action: [dynamodb:GetItem]
              Resource: !GetAtt DecisionsTable.Arn
            - !If
              - HasGitHub
              - Effect: Allow
                Action: [secretsmanager:GetSecretValue, secretsmanager:DescribeSecret]
                Resource: !Ref GitHubTokenArn
              - !Ref AWS::NoValue

  TicketLedgerTable:
    Type: AWS::DynamoDB::Table
    DeletionPolicy: RetainExceptOnCreate
    UpdateReplacePolicy: Retain
    Properties:
      BillingMode: PAY_PER_REQUEST
      PointInTimeRecoverySpecification: {PointInTimeRecoveryEnabled: true}
      AttributeDefinitions:
        - {AttributeName: pk, AttributeType: S}
        - {AttributeName: sk, AttributeType: S}
        - {AttributeName: due_shard, AttributeType: S}
        - {AttributeName: due_at, AttributeType: "N"}
      KeySchema:
        - {AttributeName: pk, KeyType: HASH}
        - {AttributeName: sk, KeyType: RANGE}
      GlobalSecondaryIndexes:
        - IndexName: due
          Projection: {ProjectionType: KEYS_ONLY}
          KeySchema:
            - {AttributeName: due_shard, KeyType: HASH}
            - {AttributeName: due_at, KeyType: RANGE}

  ToolPublishFunction:
    Type: AWS::Serverless::Function
    Metadata: {BuildMethod: makefile}
    Properties:
      FunctionName: !Sub ${AWS::StackName}-tool-publish
      Timeout: 40
      RecursiveLoop: Allow
      Environment:
        Variables:
          LEDGER_TABLE: !Ref PublishLedgerTable
          DECISIONS_TABLE: !Ref DecisionsTable
          CASES_BUCKET: !Ref CasesBucket
          PACKETS_BUCKET: !Ref PacketsBucket
          PUBLISH_REGIONS: !Ref PublishRegions
      Policies:
        - Statement:
            - Effect: Allow
              Action: [dynamodb:GetItem, dynamodb:Query, dynamodb:PutItem, dynamodb:DeleteItem]
              Resource: !GetAtt PublishLedgerTable.Arn
            - Effect: Allow
              Action: [dynamodb:GetItem]
              Resource: !GetAtt DecisionsTable.Arn
            - !If
              - HasPublishing
              - Effect: Allow
                Action: [s3:GetObject]
                Resource:
                  - !Sub arn:${AWS::Partition}:s3:::${CasesBucket}/*
                  - !Sub arn:${AWS::Partition}:s3:::${PacketsBucket}/*
              - !Ref AWS::NoValue
            - !If
              - HasPublishing
              - Effect: Allow
                Action: [s3:PutObject]
                Resource: !Sub arn:${AWS::Partition}:s3:::${PacketsBucket}/*
              - !Ref AWS::NoValue
            # Without this, S3 answers 403 for an object that does not exist.
            - !If
              - HasPublishing
              - Effect: Allow
                Action: [s3:ListBucket]
                Resource:
                  - !Sub arn:${AWS::Partition}:s3:::${CasesBucket}
                  - !Sub arn:${AWS::Partition}:s3:::${PacketsBucket}
              - !Ref AWS::NoValue

  PublishLedgerTable:
    Type: AWS::DynamoDB::Table
    DeletionPolicy: RetainExceptOnCreate
    UpdateReplacePolicy: Retain
    Properties:
      BillingMode: PAY_PER_REQUEST
      PointInTimeRecoverySpecification: {PointInTimeRecoveryEnabled: true}
      AttributeDefinitions:
        - {AttributeName: pk, AttributeType: S}
        - {AttributeName: sk, AttributeType: S}
        - {AttributeName: due_shard, AttributeType: S}
        - {AttributeName: due_at, AttributeType: "N"}
      KeySchema:
        - {AttributeName: pk, KeyType: HASH}
        - {AttributeName: sk, KeyType: RANGE}
      GlobalSecondaryIndexes:
        - IndexName: due
          Projection: {ProjectionType: KEYS_ONLY}
          KeySchema:
            - {AttributeName: due_shard, KeyType: HASH}
            - {AttributeName: due_at, KeyType: RANGE}

Outputs:
  Release:
    Condition: IsProd
    Description: Whether the deployed agents were attested and, if not, the reason given for deploying them.
    Value: !GetAtt ReleaseGate.Record
  ApiUrl:
    Value: !Sub https://${HttpApi}.execute-api.${AWS::Region}.${AWS::URLSuffix}
  SlackUrl:
    Description: The request URL for the Slack app.
    Value: !Sub https://${HttpApi}.execute-api.${AWS::Region}.${AWS::URLSuffix}/slack/interactions
  QueueUrl:
    Description: Whoever may send to this queue may name any caller.
    Value: !Ref Queue
  DeadLetterQueueUrl:
    Value: !Ref DeadLetterQueue
