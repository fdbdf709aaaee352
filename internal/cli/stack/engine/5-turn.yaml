# The worker, and the sweep that wakes its runs.

Parameters:
  MaxConcurrentRuns:
    Type: Number
    Default: 50
    MinValue: 2
    MaxValue: 1000
    Description: How many runs are worked on at once.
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
  Traces:
    Type: String
    Default: cloudwatch
    AllowedValues: [cloudwatch, none]
    Description: Where spans go. CloudWatch takes them once Transaction Search is on; until then runs work all the same.

Conditions:
  HasGuardrails: !Not [!Equals [!Join ["", !Ref GuardrailArns], ""]]
  HasTraces: !Equals [!Ref Traces, cloudwatch]

Resources:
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
          DRAFTS_TABLE: !Ref DraftsTable
          ATTACHMENTS_BUCKET: !Ref AttachmentsBucket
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
                Action: [dynamodb:GetItem, dynamodb:PutItem, dynamodb:DeleteItem]
                Resource: !GetAtt DraftsTable.Arn
              - Effect: Allow
                Action: [s3:GetObject, s3:PutObject, s3:DeleteObject]
                # Any run's files.
                Resource: !Sub ${AttachmentsBucket.Arn}/run_*
              - Effect: Allow
                Action: [s3:ListBucket]
                Resource: !GetAtt AttachmentsBucket.Arn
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
              {{- if .Functions}}
              - Effect: Allow
                Action: [lambda:InvokeFunction]
                Resource:
                  {{- range .Functions}}
                  - !GetAtt Tool{{.ID}}Function.Arn
                  {{- end}}
              {{- end}}
              {{- if .Models}}
              - Effect: Allow
                Action: [bedrock:InvokeModel, bedrock:InvokeModelWithResponseStream]
                # The models of template.lock.json. A profile may serve a call from any of its regions.
                Resource:
                  {{- range .Models}}
                  - {{.}}
                  {{- end}}
                  - !Sub arn:${AWS::Partition}:bedrock:${AWS::Region}:${AWS::AccountId}:project/default
              {{- end}}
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
        VerifyBooksDaily:
          Type: Schedule
          Properties: {Schedule: "cron(0 4 * * ? *)", Input: '{"verify": true}'}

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
