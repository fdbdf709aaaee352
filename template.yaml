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
  AbandonedLedgers:
    Type: String
    Default: ""
    AllowedPattern: "[A-Za-z0-9, -]*"
    Description: The ledgers of an earlier stack of this name to go on without, separated by commas. The effects that they record could be repeated.
  JwtIssuer:
    Type: String
    Default: ""
    AllowedPattern: (https://.+)?
    Description: The issuer of end users' tokens. Leave it, and the next, empty for IAM callers only.
  JwtAudience:
    Type: String
    Default: ""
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
    Default: ""
    AllowedPattern: (arn:.+:secretsmanager:.+)?
    Description: A secret that holds a restricted Stripe key, with read access to PaymentIntents and Charges and no more. Leave it, and the next, empty for no Stripe.
  StripeRefundKeyArn:
    Type: String
    Default: ""
    AllowedPattern: (arn:.+:secretsmanager:.+)?
    Description: A secret that holds a restricted Stripe key, which can read PaymentIntents and write Refunds.
  StripeTenant:
    Type: String
    Default: ""
    Description: The one tenant that owns the Stripe payments that have no tenant mark. Leave it empty, and they are nobody's.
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
  RequestsPerSecond:
    Type: Number
    Default: 100
    MinValue: 1
    Description: The rate above which API Gateway answers 429.
  AlarmEmail:
    Type: String
    Default: ""
    Description: An address to subscribe to the alarms. Leave it empty to subscribe something else to the topic.
  LogRetentionDays:
    Type: Number
    Default: 30
    AllowedValues: [1, 3, 7, 14, 30, 60, 90, 180, 365, 731, 1827, 3653]
    Description: How long logs are kept.
  Traces:
    Type: String
    Default: cloudwatch
    AllowedValues: [cloudwatch, none]
    Description: Where spans go. CloudWatch takes them once Transaction Search is on; until then runs work all the same.

Rules:
  WholeJwtSettings:
    RuleCondition: !Not [!Equals [!Ref JwtIssuer, ""]]
    Assertions:
      - Assert: !Not [!Equals [!Ref JwtAudience, ""]]
        AssertDescription: JwtIssuer needs a JwtAudience.
  SeparateStripeKeys:
    RuleCondition: !Not [!Equals [!Ref StripeRefundKeyArn, ""]]
    Assertions:
      - Assert: !Not [!Equals [!Ref StripeReadKeyArn, !Ref StripeRefundKeyArn]]
        AssertDescription: The read tool must not hold the key that can refund.

Conditions:
  # By name too, because --parameter-overrides replaces all that samconfig.toml gives.
  IsProd: !Or [!Equals [!Ref Stage, prod], !Equals [!Ref AWS::StackName, interlock-prod]]
  HasJwt: !Not [!Equals [!Ref JwtIssuer, ""]]
  HasAlarmEmail: !Not [!Equals [!Ref AlarmEmail, ""]]
  HasTraces: !Equals [!Ref Traces, cloudwatch]
  HasPayments: !Not [!Equals [!Ref StripeReadKeyArn, ""]]
  HasRefunds: !Not [!Equals [!Ref StripeRefundKeyArn, ""]]
  HasArticles: !Not [!Equals [!Ref KnowledgeBaseId, ""]]
  HasGuardrails: !Not [!Equals [!Join ["", !Ref GuardrailArns], ""]]
  HasSlack: !Not [!Equals [!Ref SlackSecretArn, ""]]
  HasEmail: !Not [!Equals [!Ref EmailIdentityArn, ""]]
  HasGitHub: !Not [!Equals [!Ref GitHubTokenArn, ""]]
  HasPublishing: !And [!Not [!Equals [!Ref CasesBucket, ""]], !Not [!Equals [!Ref PacketsBucket, ""]]]

Globals:
  Function:
    Runtime: provided.al2023
    Architectures: [arm64]
    Handler: bootstrap
    CodeUri: .
    MemorySize: 256
    LoggingConfig: {LogGroup: !Ref LogGroup}
    Environment:
      Variables:
        METRICS_NAMESPACE: !Sub Interlock/${AWS::StackName}

Resources:
  # Tables outlive the stack, because a ledger is what stops a repeat. Only spent
  # task tokens and idle rate counts have a ttl: retention is the sweep's work.
  # Never give one a TableName or another logical ID: an update would replace it with an empty table.

  RunsTable:
    Type: AWS::DynamoDB::Table
    DeletionPolicy: RetainExceptOnCreate
    UpdateReplacePolicy: Retain
    Properties:
      BillingMode: PAY_PER_REQUEST
      PointInTimeRecoverySpecification: {PointInTimeRecoveryEnabled: true}
      SSESpecification: {SSEEnabled: true}
      TimeToLiveSpecification: {AttributeName: ttl, Enabled: true}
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
      SSESpecification: {SSEEnabled: true}
      TimeToLiveSpecification: {AttributeName: ttl, Enabled: true}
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
      SSESpecification: {SSEEnabled: true}
      TimeToLiveSpecification: {AttributeName: ttl, Enabled: true}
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
      MessageRetentionPeriod: 345600
      RedrivePolicy:
        deadLetterTargetArn: !GetAtt DeadLetterQueue.Arn
        maxReceiveCount: 10

  DeadLetterQueue:
    Type: AWS::SQS::Queue
    Properties:
      FifoQueue: true
      SqsManagedSseEnabled: true
      MessageRetentionPeriod: 1209600

  EventBus:
    Type: AWS::Events::EventBus
    Properties: {Name: !Ref AWS::StackName}

  # A route takes one authorizer, so IAM callers and tokens each have an API, with the same paths.

  IamApi:
    Type: AWS::ApiGatewayV2::Api
    Properties: {Name: !Sub "${AWS::StackName}-iam", ProtocolType: HTTP}

  IamStage:
    Type: AWS::ApiGatewayV2::Stage
    Properties:
      ApiId: !Ref IamApi
      StageName: $default
      AutoDeploy: true
      DefaultRouteSettings: {ThrottlingRateLimit: !Ref RequestsPerSecond, ThrottlingBurstLimit: !Ref RequestsPerSecond}
      AccessLogSettings:
        DestinationArn: !GetAtt AccessLogGroup.Arn
        Format: '{"request_id":"$context.requestId","method":"$context.httpMethod","path":"$context.path","status":"$context.status","principal":"$context.identity.caller","ms":"$context.responseLatency"}'

  IamIntegration:
    Type: AWS::ApiGatewayV2::Integration
    Properties: {ApiId: !Ref IamApi, IntegrationType: AWS_PROXY, IntegrationUri: !GetAtt ApiFunction.Arn, PayloadFormatVersion: "2.0", TimeoutInMillis: 30000}

  IamRoute:
    Type: AWS::ApiGatewayV2::Route
    Properties: {ApiId: !Ref IamApi, RouteKey: "ANY /v1/{proxy+}", Target: !Sub "integrations/${IamIntegration}", AuthorizationType: AWS_IAM}

  IamPermission:
    Type: AWS::Lambda::Permission
    Properties:
      FunctionName: !Ref ApiFunction
      Action: lambda:InvokeFunction
      Principal: apigateway.amazonaws.com
      SourceArn: !Sub arn:${AWS::Partition}:execute-api:${AWS::Region}:${AWS::AccountId}:${IamApi}/*/*/v1/*

  # Slack has no token to give. The function checks its signature instead.

  SlackIntegration:
    Type: AWS::ApiGatewayV2::Integration
    Condition: HasSlack
    Properties: {ApiId: !Ref IamApi, IntegrationType: AWS_PROXY, IntegrationUri: !GetAtt ApproveFunction.Arn, PayloadFormatVersion: "2.0", TimeoutInMillis: 30000}

  SlackRoute:
    Type: AWS::ApiGatewayV2::Route
    Condition: HasSlack
    Properties: {ApiId: !Ref IamApi, RouteKey: "POST /slack/interactions", Target: !Sub "integrations/${SlackIntegration}", AuthorizationType: NONE}

  SlackPermission:
    Type: AWS::Lambda::Permission
    Condition: HasSlack
    Properties:
      FunctionName: !Ref ApproveFunction
      Action: lambda:InvokeFunction
      Principal: apigateway.amazonaws.com
      SourceArn: !Sub arn:${AWS::Partition}:execute-api:${AWS::Region}:${AWS::AccountId}:${IamApi}/*/POST/slack/interactions

  JwtApi:
    Type: AWS::ApiGatewayV2::Api
    Condition: HasJwt
    Properties: {Name: !Sub "${AWS::StackName}-jwt", ProtocolType: HTTP}

  JwtStage:
    Type: AWS::ApiGatewayV2::Stage
    Condition: HasJwt
    Properties:
      ApiId: !Ref JwtApi
      StageName: $default
      AutoDeploy: true
      DefaultRouteSettings: {ThrottlingRateLimit: !Ref RequestsPerSecond, ThrottlingBurstLimit: !Ref RequestsPerSecond}
      AccessLogSettings:
        DestinationArn: !GetAtt AccessLogGroup.Arn
        Format: '{"request_id":"$context.requestId","method":"$context.httpMethod","path":"$context.path","status":"$context.status","ms":"$context.responseLatency"}'

  JwtIntegration:
    Type: AWS::ApiGatewayV2::Integration
    Condition: HasJwt
    Properties: {ApiId: !Ref JwtApi, IntegrationType: AWS_PROXY, IntegrationUri: !GetAtt ApiFunction.Arn, PayloadFormatVersion: "2.0", TimeoutInMillis: 30000}

  JwtRoute:
    Type: AWS::ApiGatewayV2::Route
    Condition: HasJwt
    Properties: {ApiId: !Ref JwtApi, RouteKey: "ANY /v1/{proxy+}", Target: !Sub "integrations/${JwtIntegration}", AuthorizationType: JWT, AuthorizerId: !Ref JwtAuthorizer}

  JwtPermission:
    Type: AWS::Lambda::Permission
    Condition: HasJwt
    Properties:
      FunctionName: !Ref ApiFunction
      Action: lambda:InvokeFunction
      Principal: apigateway.amazonaws.com
      SourceArn: !Sub arn:${AWS::Partition}:execute-api:${AWS::Region}:${AWS::AccountId}:${JwtApi}/*/*/v1/*

  JwtAuthorizer:
    Type: AWS::ApiGatewayV2::Authorizer
    Condition: HasJwt
    Properties:
      ApiId: !Ref JwtApi
      Name: jwt
      AuthorizerType: JWT
      IdentitySource: [$request.header.Authorization]
      JwtConfiguration: {Issuer: !Ref JwtIssuer, Audience: [!Ref JwtAudience]}

  # For you to attach. agents/principals.yaml says what a principal may do once it is in.

  ProducerPolicy:
    Type: AWS::IAM::ManagedPolicy
    Properties:
      Description: Sends requests to Interlock, naming their callers, and reads their results.
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Action: [sqs:SendMessage]
            Resource: !GetAtt Queue.Arn
          - Effect: Allow
            Action: [execute-api:Invoke]
            # Any run's ID, on the API's one stage.
            Resource: !Sub arn:${AWS::Partition}:execute-api:${AWS::Region}:${AWS::AccountId}:${IamApi}/*/GET/v1/runs/*

  OperatorPolicy:
    Type: AWS::IAM::ManagedPolicy
    Properties:
      Description: Uses the interlock command on this stack. To redrive, it can send to the queue.
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Action: [cloudformation:DescribeStacks]
            # The command gives the stack's name, and not the ID that ends its ARN.
            Resource: !Sub arn:${AWS::Partition}:cloudformation:${AWS::Region}:${AWS::AccountId}:stack/${AWS::StackName}/*
          - Effect: Allow
            Action: [execute-api:Invoke]
            # Every route of the API's one stage.
            Resource: !Sub arn:${AWS::Partition}:execute-api:${AWS::Region}:${AWS::AccountId}:${IamApi}/*/*/v1/*
          - Effect: Allow
            Action: [sqs:ReceiveMessage, sqs:ChangeMessageVisibility, sqs:DeleteMessage, sqs:GetQueueAttributes]
            Resource: !GetAtt DeadLetterQueue.Arn
          - Effect: Allow
            Action: [sqs:SendMessage]
            Resource: !GetAtt Queue.Arn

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

  # Each function's role is written out, because those that SAM makes can write any log and read any queue.

  LoggingPolicy:
    Type: AWS::IAM::ManagedPolicy
    Properties:
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Action: [logs:CreateLogStream, logs:PutLogEvents]
            # Lambda names the streams.
            Resource: !Sub arn:${AWS::Partition}:logs:${AWS::Region}:${AWS::AccountId}:log-group:${LogGroup}:log-stream:*

  ReleaseFunction:
    Type: AWS::Serverless::Function
    Metadata: {BuildMethod: makefile}
    Properties:
      Role: !GetAtt ReleaseRole.Arn
      Timeout: 30
      # Agents and contracts are built into it, so any change to them makes a new version, which runs the gate again.
      AutoPublishAlias: live
      # A version that outlived a rollback would stop the same code from being published again.
      VersionDeletionPolicy: Delete

  ReleaseRole:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument: {Version: "2012-10-17", Statement: [{Effect: Allow, Action: sts:AssumeRole, Principal: {Service: lambda.amazonaws.com}}]}
      ManagedPolicyArns: [!Ref LoggingPolicy]
      Policies:
        - PolicyName: own
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - Effect: Allow
                Action: [dynamodb:ListTables]
                # IAM has no resource type for the list.
                Resource: "*"
              - Effect: Allow
                Action: [dynamodb:Scan]
                # The ledgers of earlier stacks of this name, to count their entries and not to read them.
                Resource: !Sub arn:${AWS::Partition}:dynamodb:${AWS::Region}:${AWS::AccountId}:table/${AWS::StackName}-*LedgerTable-*
                Condition: {StringEquals: {"dynamodb:Select": COUNT}}

  # It fails the deploy if an earlier stack of this name left entries in a ledger that this one would start empty.
  LedgerCheck:
    Type: Custom::LedgerCheck
    Properties:
      ServiceToken: !GetAtt ReleaseFunction.Arn
      ServiceTimeout: 120
      Abandoned: !Ref AbandonedLedgers
      Ledgers:
        RefundLedgerTable: !Ref RefundLedgerTable
        EmailLedgerTable: !Ref EmailLedgerTable
        TicketLedgerTable: !Ref TicketLedgerTable
        PublishLedgerTable: !Ref PublishLedgerTable

  ReleaseGate:
    Type: Custom::ReleaseGate
    Condition: IsProd
    Properties:
      ServiceToken: !GetAtt ReleaseFunction.Arn
      ServiceTimeout: 120
      Build: !Ref ReleaseFunction.Version
      Override: !Ref AttestationOverride

  ApiFunction:
    Type: AWS::Serverless::Function
    Metadata: {BuildMethod: makefile}
    Properties:
      Role: !GetAtt ApiRole.Arn
      # This reference, like turn's, keeps the function from being updated before the gate has passed.
      Description: !If [IsProd, !GetAtt ReleaseGate.Record, !Ref AWS::NoValue]
      Timeout: 29
      # Concurrency is reserved only in prod, because a new account has none to spare.
      ReservedConcurrentExecutions: !If [IsProd, !Ref RequestsPerSecond, !Ref AWS::NoValue]
      Environment:
        Variables:
          RUNS_TABLE: !Ref RunsTable
          DECISIONS_TABLE: !Ref DecisionsTable
          CARDS_TABLE: !Ref CardsTable
          QUEUE_URL: !Ref Queue
          TENANT_CLAIM: !Ref TenantClaim
          ROLES_CLAIM: !Ref RolesClaim
          ATTRIBUTE_CLAIMS: !Ref AttributeClaims
          SECRET_FINGERPRINTS: !Ref SecretFingerprints

  ApiRole:
    Type: AWS::IAM::Role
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
                # IAM has no resource type for a task token.
                Resource: "*"
              - Effect: Allow
                Action: [sqs:SendMessage]
                Resource: !GetAtt Queue.Arn

  ApproveFunction:
    Type: AWS::Serverless::Function
    Metadata: {BuildMethod: makefile}
    Properties:
      Role: !GetAtt ApproveRole.Arn
      Timeout: 29
      # For the CPU that comes with it: Slack's 3 seconds include a cold start.
      MemorySize: 1024
      ReservedConcurrentExecutions: !If [IsProd, 20, !Ref AWS::NoValue]
      Environment:
        Variables:
          RUNS_TABLE: !Ref RunsTable
          DECISIONS_TABLE: !Ref DecisionsTable
          CARDS_TABLE: !Ref CardsTable
          QUEUE_URL: !Ref Queue
          SECRET_FINGERPRINTS: !Ref SecretFingerprints
          SLACK_SECRET_ARN: !Ref SlackSecretArn

  ApproveRole:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument: {Version: "2012-10-17", Statement: [{Effect: Allow, Action: sts:AssumeRole, Principal: {Service: lambda.amazonaws.com}}]}
      ManagedPolicyArns: [!Ref LoggingPolicy]
      Policies:
        - PolicyName: own
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - Effect: Allow
                Action: [dynamodb:GetItem]
                Resource: !GetAtt RunsTable.Arn
              - Effect: Allow
                Action: [dynamodb:Query]
                Resource: !GetAtt RunsTable.Arn
                Condition: {"ForAllValues:StringLike": {"dynamodb:LeadingKeys": ["messages#*", "awaiting#*"]}}
              - Effect: Allow
                Action: [dynamodb:GetItem, dynamodb:PutItem]
                Resource: [!GetAtt DecisionsTable.Arn, !GetAtt CardsTable.Arn]
              - Effect: Allow
                Action: [sqs:SendMessage]
                Resource: !GetAtt Queue.Arn
              - Effect: Allow
                Action: [states:SendTaskSuccess]
                # IAM has no resource type for a task token.
                Resource: "*"
              - !If
                - HasSlack
                - Effect: Allow
                  Action: [secretsmanager:GetSecretValue, secretsmanager:DescribeSecret]
                  Resource: !Ref SlackSecretArn
                - !Ref AWS::NoValue
              - !If
                - HasSlack
                - Effect: Allow
                  Action: [kms:Decrypt]
                  # Whichever key the secret is under, and only to read that secret.
                  Resource: !Sub arn:${AWS::Partition}:kms:${AWS::Region}:*:key/*
                  Condition:
                    StringEquals:
                      kms:ViaService: !Sub secretsmanager.${AWS::Region}.amazonaws.com
                      kms:EncryptionContext:SecretARN: !Ref SlackSecretArn
                - !Ref AWS::NoValue

  TurnFunction:
    Type: AWS::Serverless::Function
    DependsOn: LedgerCheck
    Metadata: {BuildMethod: makefile}
    Properties:
      Role: !GetAtt TurnRole.Arn
      Description: !If [IsProd, !GetAtt ReleaseGate.Record, !Ref AWS::NoValue]
      Timeout: 300
      MemorySize: 512
      ReservedConcurrentExecutions: !If [IsProd, !Ref MaxConcurrentRuns, !Ref AWS::NoValue]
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
          EVENT_BUS: !Ref EventBus
          MAX_CONCURRENT_RUNS: !Ref MaxConcurrentRuns
          TRACE_SERVICE: !If [HasTraces, !Ref AWS::StackName, ""]
      Events:
        Messages:
          Type: SQS
          Properties:
            Queue: !GetAtt Queue.Arn
            BatchSize: 1
            FunctionResponseTypes: [ReportBatchItemFailures]
            ScalingConfig: {MaximumConcurrency: !Ref MaxConcurrentRuns}

  TurnRole:
    Type: AWS::IAM::Role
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
                # IAM has no resource type for a task token.
                Resource: "*"
              - Effect: Allow
                Action: [sqs:SendMessage]
                Resource: [!GetAtt Queue.Arn, !GetAtt DeadLetterQueue.Arn]
              - Effect: Allow
                Action: [sqs:ReceiveMessage, sqs:DeleteMessage, sqs:GetQueueAttributes]
                Resource: !GetAtt Queue.Arn
              - Effect: Allow
                Action: [events:PutEvents]
                Resource: !GetAtt EventBus.Arn
              - !If
                - HasTraces
                - Effect: Allow
                  Action: [xray:PutSpans, xray:PutSpansForIndexing, xray:PutTraceSegments]
                  # IAM has no resource type for a span.
                  Resource: "*"
                - !Ref AWS::NoValue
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
              - !If
                - HasGuardrails
                - Effect: Allow
                  Action: [bedrock:ApplyGuardrail]
                  # A cross-Region guardrail also needs its profile, in each region that may serve it.
                  Resource: !Sub arn:${AWS::Partition}:bedrock:*:${AWS::AccountId}:guardrail-profile/*
                - !Ref AWS::NoValue

  SweepFunction:
    Type: AWS::Serverless::Function
    Metadata: {BuildMethod: makefile}
    Properties:
      Role: !GetAtt SweepRole.Arn
      Timeout: 55
      ReservedConcurrentExecutions: !If [IsProd, 2, !Ref AWS::NoValue]
      Environment:
        Variables:
          RUNS_TABLE: !Ref RunsTable
          DECISIONS_TABLE: !Ref DecisionsTable
          QUEUE_URL: !Ref Queue
      Events:
        EveryMinute:
          Type: Schedule
          Properties: {Schedule: rate(1 minute)}

  SweepRole:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument: {Version: "2012-10-17", Statement: [{Effect: Allow, Action: sts:AssumeRole, Principal: {Service: lambda.amazonaws.com}}]}
      ManagedPolicyArns: [!Ref LoggingPolicy]
      Policies:
        - PolicyName: own
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - Effect: Allow
                Action: [dynamodb:Query]
                Resource: [!Sub "${RunsTable.Arn}/index/due", !Sub "${DecisionsTable.Arn}/index/due"]
              - Effect: Allow
                Action: [dynamodb:Query]
                Resource: !GetAtt RunsTable.Arn
                # Only the list of uncertain effects, to count them.
                Condition: {"ForAllValues:StringLike": {"dynamodb:LeadingKeys": ["unsettled#*"]}}
              - Effect: Allow
                Action: [dynamodb:Query, dynamodb:DeleteItem]
                Resource: !GetAtt DecisionsTable.Arn
                # Not the pauses, whose deletion would widen what agents may do.
                Condition: {"ForAllValues:StringLike": {"dynamodb:LeadingKeys": ["decision#*"]}}
              - Effect: Allow
                Action: [sqs:SendMessage]
                Resource: !GetAtt Queue.Arn

  # docs/observing.md lists the metrics.

  LogGroup:
    Type: AWS::Logs::LogGroup
    DeletionPolicy: RetainExceptOnCreate
    UpdateReplacePolicy: Retain
    Properties: {RetentionInDays: !Ref LogRetentionDays}

  AccessLogGroup:
    Type: AWS::Logs::LogGroup
    DeletionPolicy: RetainExceptOnCreate
    UpdateReplacePolicy: Retain
    Properties: {RetentionInDays: !Ref LogRetentionDays}

  Dashboard:
    Type: AWS::CloudWatch::Dashboard
    Properties:
      DashboardBody: !Sub |
        {"widgets": [
          {"type": "text", "width": 24, "height": 1, "properties": {"markdown": "## Tasks"}},
          {"type": "metric", "width": 6, "properties": {"title": "Success rate", "region": "${AWS::Region}", "stat": "Sum", "metrics": [[{"expression": "SEARCH('{\"Interlock/${AWS::StackName}\",Agent} MetricName=\"TaskSuccess\"', 'Average', 300)"}]]}},
          {"type": "metric", "width": 6, "properties": {"title": "Steps per task", "region": "${AWS::Region}", "stat": "Sum", "metrics": [[{"expression": "SEARCH('{\"Interlock/${AWS::StackName}\",Agent} MetricName=\"TaskSteps\"', 'Average', 300)"}]]}},
          {"type": "metric", "width": 6, "properties": {"title": "Cost per task, USD", "region": "${AWS::Region}", "stat": "Sum", "metrics": [[{"expression": "SEARCH('{\"Interlock/${AWS::StackName}\",Agent} MetricName=\"TaskCost\"', 'Average', 300)"}]]}},
          {"type": "metric", "width": 6, "properties": {"title": "Human intervention rate", "region": "${AWS::Region}", "stat": "Sum", "metrics": [[{"expression": "SEARCH('{\"Interlock/${AWS::StackName}\",Agent} MetricName=\"TaskIntervention\"', 'Average', 300)"}]]}},
          {"type": "metric", "width": 6, "properties": {"title": "Runs ended, by reason", "region": "${AWS::Region}", "stat": "Sum", "metrics": [[{"expression": "SEARCH('{\"Interlock/${AWS::StackName}\",Reason} MetricName=\"RunsEnded\"', 'Sum', 300)"}]]}},
          {"type": "metric", "width": 6, "properties": {"title": "Latency, p95", "region": "${AWS::Region}", "stat": "p95", "metrics": [["Interlock/${AWS::StackName}", "TaskLatency"], ["Interlock/${AWS::StackName}", "ModelLatency"], ["Interlock/${AWS::StackName}", "QueueWait"]]}},
          {"type": "metric", "width": 6, "properties": {"title": "Tokens", "region": "${AWS::Region}", "stat": "Sum", "metrics": [["Interlock/${AWS::StackName}", "InputTokens"], ["Interlock/${AWS::StackName}", "OutputTokens"], ["Interlock/${AWS::StackName}", "CacheReadTokens"], ["Interlock/${AWS::StackName}", "CacheWriteTokens"]]}},
          {"type": "metric", "width": 6, "properties": {"title": "Error rates", "region": "${AWS::Region}", "stat": "Average", "metrics": [["Interlock/${AWS::StackName}", "TaskErrors"], ["Interlock/${AWS::StackName}", "ModelErrors"], ["Interlock/${AWS::StackName}", "ToolErrors"]]}},
          {"type": "text", "width": 24, "height": 1, "properties": {"markdown": "## Tools"}},
          {"type": "metric", "width": 6, "properties": {"title": "Requests", "region": "${AWS::Region}", "stat": "Sum", "metrics": [[{"expression": "SEARCH('{\"Interlock/${AWS::StackName}\",Tool} MetricName=\"ToolRequests\"', 'Sum', 300)"}]]}},
          {"type": "metric", "width": 6, "properties": {"title": "Successes", "region": "${AWS::Region}", "stat": "Sum", "metrics": [[{"expression": "SEARCH('{\"Interlock/${AWS::StackName}\",Tool} MetricName=\"ToolSuccesses\"', 'Sum', 300)"}]]}},
          {"type": "metric", "width": 6, "properties": {"title": "Errors", "region": "${AWS::Region}", "stat": "Sum", "metrics": [[{"expression": "SEARCH('{\"Interlock/${AWS::StackName}\",Tool} MetricName=\"ToolErrors\"', 'Sum', 300)"}]]}},
          {"type": "metric", "width": 6, "properties": {"title": "Latency, p95", "region": "${AWS::Region}", "stat": "Sum", "metrics": [[{"expression": "SEARCH('{\"Interlock/${AWS::StackName}\",Tool} MetricName=\"ToolLatency\"', 'p95', 300)"}]]}},
          {"type": "metric", "width": 6, "properties": {"title": "Model cost behind calls, USD", "region": "${AWS::Region}", "stat": "Sum", "metrics": [[{"expression": "SEARCH('{\"Interlock/${AWS::StackName}\",Tool} MetricName=\"ToolCost\"', 'Sum', 300)"}]]}},
          {"type": "metric", "width": 6, "properties": {"title": "Retries", "region": "${AWS::Region}", "stat": "Sum", "metrics": [[{"expression": "SEARCH('{\"Interlock/${AWS::StackName}\",Tool} MetricName=\"ToolRetries\"', 'Sum', 300)"}]]}},
          {"type": "metric", "width": 6, "properties": {"title": "Denials", "region": "${AWS::Region}", "stat": "Sum", "metrics": [[{"expression": "SEARCH('{\"Interlock/${AWS::StackName}\",Tool} MetricName=\"ToolDenials\"', 'Sum', 300)"}]]}},
          {"type": "metric", "width": 6, "properties": {"title": "Dedupes", "region": "${AWS::Region}", "stat": "Sum", "metrics": [[{"expression": "SEARCH('{\"Interlock/${AWS::StackName}\",Tool} MetricName=\"ToolDedupes\"', 'Sum', 300)"}]]}},
          {"type": "text", "width": 24, "height": 1, "properties": {"markdown": "## Effects and people"}},
          {"type": "metric", "width": 6, "properties": {"title": "Uncertain effects, and what became of them", "region": "${AWS::Region}", "stat": "Sum", "metrics": [["Interlock/${AWS::StackName}", "UncertainEffects"], ["Interlock/${AWS::StackName}", "ReconciledApplied"], ["Interlock/${AWS::StackName}", "ReconciledNotApplied"], ["Interlock/${AWS::StackName}", "EffectsReferred"]]}},
          {"type": "metric", "width": 6, "properties": {"title": "Uncertain backlog", "region": "${AWS::Region}", "stat": "Maximum", "metrics": [["Interlock/${AWS::StackName}", "UncertainBacklog"]]}},
          {"type": "metric", "width": 6, "properties": {"title": "Approval rejection rate", "region": "${AWS::Region}", "stat": "Sum", "metrics": [[{"expression": "SEARCH('{\"Interlock/${AWS::StackName}\",Tool} MetricName=\"ApprovalRejections\"', 'Average', 300)"}]]}},
          {"type": "metric", "width": 6, "properties": {"title": "Wait for a person, median", "region": "${AWS::Region}", "stat": "p50", "metrics": [["Interlock/${AWS::StackName}", "ApprovalWait"]]}},
          {"type": "text", "width": 24, "height": 1, "properties": {"markdown": "## Delivery"}},
          {"type": "metric", "width": 6, "properties": {"title": "Oldest message, seconds", "region": "${AWS::Region}", "stat": "Maximum", "metrics": [["AWS/SQS", "ApproximateAgeOfOldestMessage", "QueueName", "${Queue.QueueName}"]]}},
          {"type": "metric", "width": 6, "properties": {"title": "Dead letters", "region": "${AWS::Region}", "stat": "Maximum", "metrics": [["AWS/SQS", "ApproximateNumberOfMessagesVisible", "QueueName", "${DeadLetterQueue.QueueName}"]]}},
          {"type": "metric", "width": 6, "properties": {"title": "Sweep", "region": "${AWS::Region}", "stat": "Sum", "metrics": [["Interlock/${AWS::StackName}", "Sweeps"], ["Interlock/${AWS::StackName}", "RunsWoken"]]}},
          {"type": "metric", "width": 6, "properties": {"title": "Failures", "region": "${AWS::Region}", "stat": "Sum", "metrics": [["Interlock/${AWS::StackName}", "ApiErrors"], ["Interlock/${AWS::StackName}", "CredentialFailures"], ["Interlock/${AWS::StackName}", "CardFailures"], ["Interlock/${AWS::StackName}", "AnnouncementFailures"], ["Interlock/${AWS::StackName}", "ApprovalsExpired"]]}}
        ]}

  # CloudWatch cannot publish to a topic under the key that AWS manages, so the topic has its own.
  AlarmKey:
    Type: AWS::KMS::Key
    DeletionPolicy: Delete
    UpdateReplacePolicy: Delete
    Properties:
      EnableKeyRotation: true
      KeyPolicy:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Principal: {AWS: !Sub "arn:${AWS::Partition}:iam::${AWS::AccountId}:root"}
            Action: [
              kms:DescribeKey, kms:GetKeyPolicy, kms:PutKeyPolicy, kms:GetKeyRotationStatus, kms:EnableKeyRotation, kms:ListResourceTags,
              kms:TagResource, kms:UntagResource, kms:EnableKey, kms:ScheduleKeyDeletion, kms:CancelKeyDeletion]
            # In a key's policy, this is the key itself.
            Resource: "*"
          - Effect: Allow
            Principal: {Service: [cloudwatch.amazonaws.com, sns.amazonaws.com]}
            Action: [kms:Decrypt, kms:GenerateDataKey, kms:GenerateDataKeyWithoutPlaintext]
            # The same.
            Resource: "*"

  AlarmTopic:
    Type: AWS::SNS::Topic
    Properties:
      KmsMasterKeyId: !Ref AlarmKey
      Subscription: !If [HasAlarmEmail, [{Protocol: email, Endpoint: !Ref AlarmEmail}], !Ref AWS::NoValue]

  TaskErrorsAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmDescription: !Sub "A fifth of runs are failing. Runbook: docs/runbook.md#failing-runs. Find them: interlock runs list --reason failed,invalid_output,needs_human --since 24h --stack ${AWS::StackName}"
      AlarmActions: [!Ref AlarmTopic]
      Namespace: !Sub Interlock/${AWS::StackName}
      MetricName: TaskErrors
      Statistic: Average
      Period: 300
      DatapointsToAlarm: 2
      ComparisonOperator: GreaterThanOrEqualToThreshold
      Threshold: 0.2
      EvaluationPeriods: 3
      TreatMissingData: notBreaching

  ModelErrorsAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmDescription: !Sub "A quarter of model calls are failing. Runbook: docs/runbook.md#model-errors. Find them: interlock runs list --code model_throttled,model_timeout,model_unavailable,model_access_denied,model_not_found,model_not_configured,worker_lost --since 1h --stack ${AWS::StackName}"
      AlarmActions: [!Ref AlarmTopic]
      Namespace: !Sub Interlock/${AWS::StackName}
      MetricName: ModelErrors
      Statistic: Average
      Period: 300
      DatapointsToAlarm: 2
      ComparisonOperator: GreaterThanOrEqualToThreshold
      Threshold: 0.25
      EvaluationPeriods: 3
      TreatMissingData: notBreaching

  ToolErrorsAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmDescription: !Sub "A quarter of tool calls are failing. Runbook: docs/runbook.md#tool-errors. Find them: interlock runs list --code tool_unavailable,downstream_unavailable,downstream_unreachable,throttled,not_configured,invalid_arguments --since 1h --stack ${AWS::StackName}"
      AlarmActions: [!Ref AlarmTopic]
      Namespace: !Sub Interlock/${AWS::StackName}
      MetricName: ToolErrors
      Statistic: Average
      Period: 300
      DatapointsToAlarm: 2
      ComparisonOperator: GreaterThanOrEqualToThreshold
      Threshold: 0.25
      EvaluationPeriods: 3
      TreatMissingData: notBreaching

  ApiErrorsAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmDescription: !Sub "The API is answering 5xx. Runbook: docs/runbook.md#function-errors. Find them: interlock runs list --status queued,running --since 24h --stack ${AWS::StackName}"
      AlarmActions: [!Ref AlarmTopic]
      Namespace: !Sub Interlock/${AWS::StackName}
      MetricName: ApiErrors
      Statistic: Sum
      Period: 300
      ComparisonOperator: GreaterThanOrEqualToThreshold
      Threshold: 3
      EvaluationPeriods: 1
      TreatMissingData: notBreaching

  ApiCrashesAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmDescription: !Sub "The api function is crashing or timing out. Runbook: docs/runbook.md#function-errors. Find them: interlock runs list --status queued,running --since 24h --stack ${AWS::StackName}"
      AlarmActions: [!Ref AlarmTopic]
      Namespace: AWS/Lambda
      MetricName: Errors
      Dimensions: [{Name: FunctionName, Value: !Ref ApiFunction}]
      Statistic: Sum
      Period: 300
      ComparisonOperator: GreaterThanOrEqualToThreshold
      Threshold: 3
      EvaluationPeriods: 1
      TreatMissingData: notBreaching

  TurnCrashesAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmDescription: !Sub "The turn function is crashing or timing out. Runbook: docs/runbook.md#function-errors. Find them: interlock runs list --status queued,running --since 24h --stack ${AWS::StackName}"
      AlarmActions: [!Ref AlarmTopic]
      Namespace: AWS/Lambda
      MetricName: Errors
      Dimensions: [{Name: FunctionName, Value: !Ref TurnFunction}]
      Statistic: Sum
      Period: 300
      ComparisonOperator: GreaterThanOrEqualToThreshold
      Threshold: 3
      EvaluationPeriods: 1
      TreatMissingData: notBreaching

  ApproveCrashesAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmDescription: !Sub "The approve function is crashing or timing out. Runbook: docs/runbook.md#function-errors. Find them: interlock runs list --status waiting --since 72h --stack ${AWS::StackName}"
      AlarmActions: [!Ref AlarmTopic]
      Namespace: AWS/Lambda
      MetricName: Errors
      Dimensions: [{Name: FunctionName, Value: !Ref ApproveFunction}]
      Statistic: Sum
      Period: 300
      ComparisonOperator: GreaterThanOrEqualToThreshold
      Threshold: 3
      EvaluationPeriods: 1
      TreatMissingData: notBreaching

  ApiThrottlesAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmDescription: !Sub "Lambda is throttling the api function. Runbook: docs/runbook.md#throttled-functions. Find them: interlock runs list --status queued,running --since 24h --stack ${AWS::StackName}"
      AlarmActions: [!Ref AlarmTopic]
      Namespace: AWS/Lambda
      MetricName: Throttles
      Dimensions: [{Name: FunctionName, Value: !Ref ApiFunction}]
      Statistic: Sum
      Period: 300
      ComparisonOperator: GreaterThanOrEqualToThreshold
      Threshold: 3
      EvaluationPeriods: 1
      TreatMissingData: notBreaching

  TurnThrottlesAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmDescription: !Sub "Lambda is throttling the turn function. Runbook: docs/runbook.md#throttled-functions. Find them: interlock runs list --status queued,running --since 24h --stack ${AWS::StackName}"
      AlarmActions: [!Ref AlarmTopic]
      Namespace: AWS/Lambda
      MetricName: Throttles
      Dimensions: [{Name: FunctionName, Value: !Ref TurnFunction}]
      Statistic: Sum
      Period: 300
      ComparisonOperator: GreaterThanOrEqualToThreshold
      Threshold: 3
      EvaluationPeriods: 1
      TreatMissingData: notBreaching

  ApproveThrottlesAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmDescription: !Sub "Lambda is throttling the approve function. Runbook: docs/runbook.md#throttled-functions. Find them: interlock runs list --status waiting --since 72h --stack ${AWS::StackName}"
      AlarmActions: [!Ref AlarmTopic]
      Namespace: AWS/Lambda
      MetricName: Throttles
      Dimensions: [{Name: FunctionName, Value: !Ref ApproveFunction}]
      Statistic: Sum
      Period: 300
      ComparisonOperator: GreaterThanOrEqualToThreshold
      Threshold: 3
      EvaluationPeriods: 1
      TreatMissingData: notBreaching

  ToolArticlesThrottlesAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmDescription: !Sub "Lambda is throttling the tool-articles function. Runbook: docs/runbook.md#throttled-functions. Find them: interlock runs list --status queued,running --since 24h --stack ${AWS::StackName}"
      AlarmActions: [!Ref AlarmTopic]
      Namespace: AWS/Lambda
      MetricName: Throttles
      Dimensions: [{Name: FunctionName, Value: !Ref ToolArticlesFunction}]
      Statistic: Sum
      Period: 300
      ComparisonOperator: GreaterThanOrEqualToThreshold
      Threshold: 3
      EvaluationPeriods: 1
      TreatMissingData: notBreaching

  ToolPaymentsThrottlesAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmDescription: !Sub "Lambda is throttling the tool-payments function. Runbook: docs/runbook.md#throttled-functions. Find them: interlock runs list --status queued,running --since 24h --stack ${AWS::StackName}"
      AlarmActions: [!Ref AlarmTopic]
      Namespace: AWS/Lambda
      MetricName: Throttles
      Dimensions: [{Name: FunctionName, Value: !Ref ToolPaymentsFunction}]
      Statistic: Sum
      Period: 300
      ComparisonOperator: GreaterThanOrEqualToThreshold
      Threshold: 3
      EvaluationPeriods: 1
      TreatMissingData: notBreaching

  ToolRefundThrottlesAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmDescription: !Sub "Lambda is throttling the tool-refund function. Runbook: docs/runbook.md#throttled-functions. Find them: interlock runs list --status queued,running --since 24h --stack ${AWS::StackName}"
      AlarmActions: [!Ref AlarmTopic]
      Namespace: AWS/Lambda
      MetricName: Throttles
      Dimensions: [{Name: FunctionName, Value: !Ref ToolRefundFunction}]
      Statistic: Sum
      Period: 300
      ComparisonOperator: GreaterThanOrEqualToThreshold
      Threshold: 3
      EvaluationPeriods: 1
      TreatMissingData: notBreaching

  ToolEmailThrottlesAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmDescription: !Sub "Lambda is throttling the tool-email function. Runbook: docs/runbook.md#throttled-functions. Find them: interlock runs list --status queued,running --since 24h --stack ${AWS::StackName}"
      AlarmActions: [!Ref AlarmTopic]
      Namespace: AWS/Lambda
      MetricName: Throttles
      Dimensions: [{Name: FunctionName, Value: !Ref ToolEmailFunction}]
      Statistic: Sum
      Period: 300
      ComparisonOperator: GreaterThanOrEqualToThreshold
      Threshold: 3
      EvaluationPeriods: 1
      TreatMissingData: notBreaching

  ToolTicketThrottlesAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmDescription: !Sub "Lambda is throttling the tool-ticket function. Runbook: docs/runbook.md#throttled-functions. Find them: interlock runs list --status queued,running --since 24h --stack ${AWS::StackName}"
      AlarmActions: [!Ref AlarmTopic]
      Namespace: AWS/Lambda
      MetricName: Throttles
      Dimensions: [{Name: FunctionName, Value: !Ref ToolTicketFunction}]
      Statistic: Sum
      Period: 300
      ComparisonOperator: GreaterThanOrEqualToThreshold
      Threshold: 3
      EvaluationPeriods: 1
      TreatMissingData: notBreaching

  ToolPublishThrottlesAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmDescription: !Sub "Lambda is throttling the tool-publish function. Runbook: docs/runbook.md#throttled-functions. Find them: interlock runs list --status queued,running --since 24h --stack ${AWS::StackName}"
      AlarmActions: [!Ref AlarmTopic]
      Namespace: AWS/Lambda
      MetricName: Throttles
      Dimensions: [{Name: FunctionName, Value: !Ref ToolPublishFunction}]
      Statistic: Sum
      Period: 300
      ComparisonOperator: GreaterThanOrEqualToThreshold
      Threshold: 3
      EvaluationPeriods: 1
      TreatMissingData: notBreaching

  IamGatewayAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmDescription: !Sub "The gateway is answering IAM callers or Slack with 5xx. Runbook: docs/runbook.md#gateway-errors. Find them: interlock runs list --status queued,running --since 24h --stack ${AWS::StackName}"
      AlarmActions: [!Ref AlarmTopic]
      Namespace: AWS/ApiGateway
      MetricName: 5xx
      Dimensions: [{Name: ApiId, Value: !Ref IamApi}]
      Statistic: Sum
      Period: 300
      ComparisonOperator: GreaterThanOrEqualToThreshold
      Threshold: 3
      EvaluationPeriods: 1
      TreatMissingData: notBreaching

  JwtGatewayAlarm:
    Type: AWS::CloudWatch::Alarm
    Condition: HasJwt
    Properties:
      AlarmDescription: !Sub "The gateway is answering JWT callers with 5xx. Runbook: docs/runbook.md#gateway-errors. Find them: interlock runs list --status queued,running --since 24h --stack ${AWS::StackName}"
      AlarmActions: [!Ref AlarmTopic]
      Namespace: AWS/ApiGateway
      MetricName: 5xx
      Dimensions: [{Name: ApiId, Value: !Ref JwtApi}]
      Statistic: Sum
      Period: 300
      ComparisonOperator: GreaterThanOrEqualToThreshold
      Threshold: 3
      EvaluationPeriods: 1
      TreatMissingData: notBreaching

  WorkflowsAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmDescription: !Sub "An approval's workflow has failed. Runbook: docs/runbook.md#failed-workflows. Find them: interlock runs list --status waiting --since 72h --stack ${AWS::StackName}"
      AlarmActions: [!Ref AlarmTopic]
      Namespace: AWS/States
      MetricName: ExecutionsFailed
      Dimensions: [{Name: StateMachineArn, Value: !Ref ApprovalStateMachine}]
      Statistic: Sum
      Period: 300
      ComparisonOperator: GreaterThanOrEqualToThreshold
      Threshold: 1
      EvaluationPeriods: 1
      TreatMissingData: notBreaching

  LimitHitsAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmDescription: !Sub "Runs are stalling, or reaching their step or time bound. Runbook: docs/runbook.md#limit-hits. Find them: interlock runs list --reason step_limit,time_limit,stalled --since 24h --stack ${AWS::StackName}"
      AlarmActions: [!Ref AlarmTopic]
      Namespace: !Sub Interlock/${AWS::StackName}
      MetricName: LimitHits
      Statistic: Sum
      Period: 900
      ComparisonOperator: GreaterThanOrEqualToThreshold
      Threshold: 5
      EvaluationPeriods: 1
      TreatMissingData: notBreaching

  BudgetAbortsAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmDescription: !Sub "Runs are reaching their cost bound. Runbook: docs/runbook.md#budget-aborts. Find them: interlock runs list --reason cost_limit --since 24h --stack ${AWS::StackName}"
      AlarmActions: [!Ref AlarmTopic]
      Namespace: !Sub Interlock/${AWS::StackName}
      MetricName: BudgetAborts
      Statistic: Sum
      Period: 900
      ComparisonOperator: GreaterThanOrEqualToThreshold
      Threshold: 3
      EvaluationPeriods: 1
      TreatMissingData: notBreaching

  UncertainBacklogAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmDescription: !Sub "An effect has been uncertain for 15 minutes. Runbook: docs/runbook.md#uncertain-effects. Find them: interlock effects list --status uncertain --stack ${AWS::StackName}"
      AlarmActions: [!Ref AlarmTopic]
      Namespace: !Sub Interlock/${AWS::StackName}
      MetricName: UncertainBacklog
      Statistic: Maximum
      Period: 300
      ComparisonOperator: GreaterThanOrEqualToThreshold
      Threshold: 1
      EvaluationPeriods: 1
      TreatMissingData: notBreaching

  LatencyAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmDescription: !Sub "One run in twenty works for over a minute. Runbook: docs/runbook.md#slow-runs. Find them: interlock runs list --since 1h --stack ${AWS::StackName}"
      AlarmActions: [!Ref AlarmTopic]
      Namespace: !Sub Interlock/${AWS::StackName}
      MetricName: TaskLatency
      ExtendedStatistic: p95
      Period: 300
      ComparisonOperator: GreaterThanOrEqualToThreshold
      Threshold: 60000
      EvaluationPeriods: 3
      TreatMissingData: notBreaching

  DenialsAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmDescription: !Sub "Calls keep being denied. Runbook: docs/runbook.md#repeated-denials. Find them: interlock runs list --code denied_by_policy,not_permitted --since 1h --stack ${AWS::StackName}"
      AlarmActions: [!Ref AlarmTopic]
      Namespace: !Sub Interlock/${AWS::StackName}
      MetricName: ToolDenials
      Statistic: Sum
      Period: 900
      ComparisonOperator: GreaterThanOrEqualToThreshold
      Threshold: 10
      EvaluationPeriods: 1
      TreatMissingData: notBreaching

  CredentialsAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmDescription: !Sub "A tool's credentials do not work. Runbook: docs/runbook.md#credential-failure. Find them: interlock runs list --code downstream_credentials,secret_unavailable,credentials_unavailable --since 24h --stack ${AWS::StackName}"
      AlarmActions: [!Ref AlarmTopic]
      Namespace: !Sub Interlock/${AWS::StackName}
      MetricName: CredentialFailures
      Statistic: Sum
      Period: 300
      ComparisonOperator: GreaterThanOrEqualToThreshold
      Threshold: 1
      EvaluationPeriods: 1
      TreatMissingData: notBreaching

  RejectionsAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmDescription: !Sub "People are rejecting or editing half of what they are asked. Runbook: docs/runbook.md#rising-rejections. Find them: interlock runs list --code approval_rejected --since 72h --stack ${AWS::StackName}"
      AlarmActions: [!Ref AlarmTopic]
      Namespace: !Sub Interlock/${AWS::StackName}
      MetricName: ApprovalRejections
      Statistic: Average
      Period: 3600
      DatapointsToAlarm: 2
      ComparisonOperator: GreaterThanOrEqualToThreshold
      Threshold: 0.5
      EvaluationPeriods: 3
      TreatMissingData: notBreaching

  CardsAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmDescription: !Sub "Approval cards are not being posted. Runbook: docs/runbook.md#unposted-cards. Find them: interlock runs list --status waiting --since 72h --stack ${AWS::StackName}"
      AlarmActions: [!Ref AlarmTopic]
      Namespace: !Sub Interlock/${AWS::StackName}
      MetricName: CardFailures
      Statistic: Sum
      Period: 900
      ComparisonOperator: GreaterThanOrEqualToThreshold
      Threshold: 3
      EvaluationPeriods: 1
      TreatMissingData: notBreaching

  AnnouncementsAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmDescription: !Sub "Producers are not being told of their runs. Runbook: docs/runbook.md#unannounced-runs. Find them: interlock runs list --status done,waiting --since 1h --stack ${AWS::StackName}"
      AlarmActions: [!Ref AlarmTopic]
      Namespace: !Sub Interlock/${AWS::StackName}
      MetricName: AnnouncementFailures
      Statistic: Sum
      Period: 900
      ComparisonOperator: GreaterThanOrEqualToThreshold
      Threshold: 3
      EvaluationPeriods: 1
      TreatMissingData: notBreaching

  QueueAgeAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmDescription: !Sub "A message has been in the queue for 10 minutes. Runbook: docs/runbook.md#queue-age. Find them: interlock runs list --status queued,running --since 24h --stack ${AWS::StackName}"
      AlarmActions: [!Ref AlarmTopic]
      Namespace: AWS/SQS
      MetricName: ApproximateAgeOfOldestMessage
      Dimensions: [{Name: QueueName, Value: !GetAtt Queue.QueueName}]
      Statistic: Maximum
      Period: 300
      ComparisonOperator: GreaterThanOrEqualToThreshold
      Threshold: 600
      EvaluationPeriods: 1
      TreatMissingData: notBreaching

  DeadLettersAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmDescription: !Sub "There are dead letters. Runbook: docs/runbook.md#dead-letters. Find them: interlock dlq list --stack ${AWS::StackName}"
      AlarmActions: [!Ref AlarmTopic]
      Namespace: AWS/SQS
      MetricName: ApproximateNumberOfMessagesVisible
      Dimensions: [{Name: QueueName, Value: !GetAtt DeadLetterQueue.QueueName}]
      Statistic: Maximum
      Period: 300
      ComparisonOperator: GreaterThanOrEqualToThreshold
      Threshold: 1
      EvaluationPeriods: 1
      TreatMissingData: notBreaching

  NewerRecordsAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmDescription: !Sub "Runs that a newer release wrote are waiting for it. Runbook: docs/runbook.md#newer-records. Find them: interlock runs list --status queued,running,waiting --since 72h --stack ${AWS::StackName}"
      AlarmActions: [!Ref AlarmTopic]
      Namespace: !Sub Interlock/${AWS::StackName}
      MetricName: RecordsTooNew
      Statistic: Sum
      Period: 300
      ComparisonOperator: GreaterThanOrEqualToThreshold
      Threshold: 1
      EvaluationPeriods: 1
      TreatMissingData: notBreaching

  SilentSweepAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmDescription: !Sub "No sweep has finished for 10 minutes. Runbook: docs/runbook.md#silent-sweep. Find them: interlock runs list --status queued,running,waiting --since 72h --stack ${AWS::StackName}"
      AlarmActions: [!Ref AlarmTopic]
      Namespace: !Sub Interlock/${AWS::StackName}
      MetricName: Sweeps
      Statistic: Sum
      Period: 300
      ComparisonOperator: LessThanThreshold
      Threshold: 1
      EvaluationPeriods: 2
      TreatMissingData: breaching

  # A tool function is named after its folder, and is revisited on every hop of a run. Only turn invokes it, so turn's cap bounds it.

  ToolArticlesFunction:
    Type: AWS::Serverless::Function
    Metadata: {BuildMethod: makefile}
    Properties:
      Role: !GetAtt ToolArticlesRole.Arn
      FunctionName: !Sub ${AWS::StackName}-tool-articles
      Timeout: 30
      RecursiveLoop: Allow
      Environment:
        Variables:
          KNOWLEDGE_BASE_ID: !Ref KnowledgeBaseId

  ToolArticlesRole:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument: {Version: "2012-10-17", Statement: [{Effect: Allow, Action: sts:AssumeRole, Principal: {Service: lambda.amazonaws.com}}]}
      ManagedPolicyArns: [!Ref LoggingPolicy]
      Policies:
        - !If
          - HasArticles
          - PolicyName: own
            PolicyDocument:
              Version: "2012-10-17"
              Statement:
                - Effect: Allow
                  Action: [bedrock:Retrieve]
                  Resource: !Sub arn:${AWS::Partition}:bedrock:${AWS::Region}:${AWS::AccountId}:knowledge-base/${KnowledgeBaseId}
          - !Ref AWS::NoValue

  ToolPaymentsFunction:
    Type: AWS::Serverless::Function
    Metadata: {BuildMethod: makefile}
    Properties:
      Role: !GetAtt ToolPaymentsRole.Arn
      FunctionName: !Sub ${AWS::StackName}-tool-payments
      Timeout: 30
      RecursiveLoop: Allow
      Environment:
        Variables:
          STRIPE_READ_API_KEY_ARN: !Ref StripeReadKeyArn
          STRIPE_TENANT: !Ref StripeTenant

  ToolPaymentsRole:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument: {Version: "2012-10-17", Statement: [{Effect: Allow, Action: sts:AssumeRole, Principal: {Service: lambda.amazonaws.com}}]}
      ManagedPolicyArns: [!Ref LoggingPolicy]
      Policies:
        - !If
          - HasPayments
          - PolicyName: own
            PolicyDocument:
              Version: "2012-10-17"
              Statement:
                - Effect: Allow
                  Action: [secretsmanager:GetSecretValue, secretsmanager:DescribeSecret]
                  Resource: !Ref StripeReadKeyArn
                - Effect: Allow
                  Action: [kms:Decrypt]
                  # Whichever key the secret is under, and only to read that secret.
                  Resource: !Sub arn:${AWS::Partition}:kms:${AWS::Region}:*:key/*
                  Condition:
                    StringEquals:
                      kms:ViaService: !Sub secretsmanager.${AWS::Region}.amazonaws.com
                      kms:EncryptionContext:SecretARN: !Ref StripeReadKeyArn
          - !Ref AWS::NoValue

  ToolRefundFunction:
    Type: AWS::Serverless::Function
    Metadata: {BuildMethod: makefile}
    Properties:
      Role: !GetAtt ToolRefundRole.Arn
      FunctionName: !Sub ${AWS::StackName}-tool-refund
      Timeout: 30
      RecursiveLoop: Allow
      Environment:
        Variables:
          LEDGER_TABLE: !Ref RefundLedgerTable
          DECISIONS_TABLE: !Ref DecisionsTable
          STRIPE_API_KEY_ARN: !Ref StripeRefundKeyArn
          STRIPE_TENANT: !Ref StripeTenant

  ToolRefundRole:
    Type: AWS::IAM::Role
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
                Resource: !GetAtt RefundLedgerTable.Arn
              - Effect: Allow
                Action: [dynamodb:GetItem]
                Resource: !GetAtt DecisionsTable.Arn
              - !If
                - HasRefunds
                - Effect: Allow
                  Action: [secretsmanager:GetSecretValue, secretsmanager:DescribeSecret]
                  Resource: !Ref StripeRefundKeyArn
                - !Ref AWS::NoValue
              - !If
                - HasRefunds
                - Effect: Allow
                  Action: [kms:Decrypt]
                  # Whichever key the secret is under, and only to read that secret.
                  Resource: !Sub arn:${AWS::Partition}:kms:${AWS::Region}:*:key/*
                  Condition:
                    StringEquals:
                      kms:ViaService: !Sub secretsmanager.${AWS::Region}.amazonaws.com
                      kms:EncryptionContext:SecretARN: !Ref StripeRefundKeyArn
                - !Ref AWS::NoValue

  RefundLedgerTable:
    Type: AWS::DynamoDB::Table
    DeletionPolicy: RetainExceptOnCreate
    UpdateReplacePolicy: Retain
    Properties:
      BillingMode: PAY_PER_REQUEST
      PointInTimeRecoverySpecification: {PointInTimeRecoveryEnabled: true}
      SSESpecification: {SSEEnabled: true}
      TimeToLiveSpecification: {AttributeName: ttl, Enabled: true}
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
      Role: !GetAtt ToolEmailRole.Arn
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

  ToolEmailRole:
    Type: AWS::IAM::Role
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
                - HasEmail
                - Effect: Allow
                  Action: [ses:SendEmail]
                  # SES also checks a recipient's identity, if the account has verified it.
                  Resource: !Sub arn:${AWS::Partition}:ses:${AWS::Region}:${AWS::AccountId}:identity/*
                  Condition:
                    StringEquals:
                      # The address in EmailFrom, with or without a name before it.
                      ses:FromAddress: !Select [0, !Split [">", !Select [1, !Split ["<", !Sub "${EmailFrom}<${EmailFrom}"]]]]
                - !Ref AWS::NoValue
              - !If
                - HasEmail
                - Effect: Allow
                  Action: [ses:SendEmail]
                  # EmailConfigurationSet or, without one, whichever is the identity's default.
                  Resource: !Sub arn:${AWS::Partition}:ses:${AWS::Region}:${AWS::AccountId}:configuration-set/*
                - !Ref AWS::NoValue

  EmailLedgerTable:
    Type: AWS::DynamoDB::Table
    DeletionPolicy: RetainExceptOnCreate
    UpdateReplacePolicy: Retain
    Properties:
      BillingMode: PAY_PER_REQUEST
      PointInTimeRecoverySpecification: {PointInTimeRecoveryEnabled: true}
      SSESpecification: {SSEEnabled: true}
      TimeToLiveSpecification: {AttributeName: ttl, Enabled: true}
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
      Role: !GetAtt ToolTicketRole.Arn
      FunctionName: !Sub ${AWS::StackName}-tool-ticket
      Timeout: 40
      RecursiveLoop: Allow
      Environment:
        Variables:
          LEDGER_TABLE: !Ref TicketLedgerTable
          DECISIONS_TABLE: !Ref DecisionsTable
          GITHUB_TOKEN_ARN: !Ref GitHubTokenArn
          TICKET_REPOSITORIES: !Ref TicketRepositories

  ToolTicketRole:
    Type: AWS::IAM::Role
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
              - !If
                - HasGitHub
                - Effect: Allow
                  Action: [kms:Decrypt]
                  # Whichever key the secret is under, and only to read that secret.
                  Resource: !Sub arn:${AWS::Partition}:kms:${AWS::Region}:*:key/*
                  Condition:
                    StringEquals:
                      kms:ViaService: !Sub secretsmanager.${AWS::Region}.amazonaws.com
                      kms:EncryptionContext:SecretARN: !Ref GitHubTokenArn
                - !Ref AWS::NoValue

  TicketLedgerTable:
    Type: AWS::DynamoDB::Table
    DeletionPolicy: RetainExceptOnCreate
    UpdateReplacePolicy: Retain
    Properties:
      BillingMode: PAY_PER_REQUEST
      PointInTimeRecoverySpecification: {PointInTimeRecoveryEnabled: true}
      SSESpecification: {SSEEnabled: true}
      TimeToLiveSpecification: {AttributeName: ttl, Enabled: true}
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
      Role: !GetAtt ToolPublishRole.Arn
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

  ToolPublishRole:
    Type: AWS::IAM::Role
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
                Resource: !GetAtt PublishLedgerTable.Arn
              - Effect: Allow
                Action: [dynamodb:GetItem]
                Resource: !GetAtt DecisionsTable.Arn
              - !If
                - HasPublishing
                - Effect: Allow
                  Action: [s3:GetObject]
                  # Any case's objects.
                  Resource:
                    - !Sub arn:${AWS::Partition}:s3:::${CasesBucket}/*
                    - !Sub arn:${AWS::Partition}:s3:::${PacketsBucket}/*
                - !Ref AWS::NoValue
              - !If
                - HasPublishing
                - Effect: Allow
                  Action: [s3:PutObject]
                  # Any case's packets.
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
              - !If
                - HasPublishing
                - Effect: Allow
                  Action: [kms:Decrypt]
                  # Whichever key the objects are under, and only through S3 for this bucket.
                  Resource: !Sub arn:${AWS::Partition}:kms:${AWS::Region}:*:key/*
                  Condition:
                    StringEquals:
                      kms:ViaService: !Sub s3.${AWS::Region}.amazonaws.com
                    StringLike:
                      kms:EncryptionContext:aws:s3:arn:
                        - !Sub arn:${AWS::Partition}:s3:::${CasesBucket}
                        - !Sub arn:${AWS::Partition}:s3:::${CasesBucket}/*
                - !Ref AWS::NoValue
              - !If
                - HasPublishing
                - Effect: Allow
                  Action: [kms:Decrypt, kms:GenerateDataKey]
                  # Whichever key the objects are under, and only through S3 for this bucket.
                  Resource: !Sub arn:${AWS::Partition}:kms:${AWS::Region}:*:key/*
                  Condition:
                    StringEquals:
                      kms:ViaService: !Sub s3.${AWS::Region}.amazonaws.com
                    StringLike:
                      kms:EncryptionContext:aws:s3:arn:
                        - !Sub arn:${AWS::Partition}:s3:::${PacketsBucket}
                        - !Sub arn:${AWS::Partition}:s3:::${PacketsBucket}/*
                - !Ref AWS::NoValue

  PublishLedgerTable:
    Type: AWS::DynamoDB::Table
    DeletionPolicy: RetainExceptOnCreate
    UpdateReplacePolicy: Retain
    Properties:
      BillingMode: PAY_PER_REQUEST
      PointInTimeRecoverySpecification: {PointInTimeRecoveryEnabled: true}
      SSESpecification: {SSEEnabled: true}
      TimeToLiveSpecification: {AttributeName: ttl, Enabled: true}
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
    Description: The API for tokens or, without a JwtIssuer, the same as IamApiUrl.
    Value: !If [HasJwt, !GetAtt JwtApi.ApiEndpoint, !GetAtt IamApi.ApiEndpoint]
  IamApiUrl:
    Description: The API for requests that are signed with AWS credentials.
    Value: !GetAtt IamApi.ApiEndpoint
  SlackUrl:
    Description: The request URL for the Slack app.
    Value: !Sub ${IamApi.ApiEndpoint}/slack/interactions
  QueueUrl:
    Description: It takes requests only from the principals that have acts_for in agents/principals.yaml.
    Value: !Ref Queue
  DeadLetterQueueUrl:
    Value: !Ref DeadLetterQueue
  EventBusName:
    Description: Where finished, waiting and refused requests are announced.
    Value: !Ref EventBus
  ProducerPolicyArn:
    Description: Attach this to the role of a system that sends requests.
    Value: !Ref ProducerPolicy
  OperatorPolicyArn:
    Description: Attach this to the role of whoever runs interlock --stack.
    Value: !Ref OperatorPolicy
  AlarmTopicArn:
    Value: !Ref AlarmTopic
  LogGroupName:
    Description: Every function's log.
    Value: !Ref LogGroup
  DashboardName:
    Value: !Ref Dashboard
