# The alarms. Each names its entry in the runbook.

Parameters:
  AlarmEmail:
    Type: String
    Default: ""
    Description: An address to subscribe to the alarms. Leave it empty to subscribe something else to the topic.

Conditions:
  HasAlarmEmail: !Not [!Equals [!Ref AlarmEmail, ""]]

Resources:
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

  BooksAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmDescription: !Sub "The daily verification found a difference between a ledger and its downstream, or could not compare them. Runbook: docs/runbook.md#books-that-differ. Find them: interlock effects verify --since 4d --stack ${AWS::StackName}"
      AlarmActions: [!Ref AlarmTopic]
      Namespace: !Sub Interlock/${AWS::StackName}
      MetricName: BooksUnbalanced
      Statistic: Maximum
      Period: 3600
      ComparisonOperator: GreaterThanOrEqualToThreshold
      Threshold: 1
      EvaluationPeriods: 1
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

  ChatThrottlesAlarm:
    Type: AWS::CloudWatch::Alarm
    Condition: HasChat
    Properties:
      AlarmDescription: !Sub "Lambda is throttling the chat function. Runbook: docs/runbook.md#throttled-functions. Find them: interlock runs list --status queued,running --since 24h --stack ${AWS::StackName}"
      AlarmActions: [!Ref AlarmTopic]
      Namespace: AWS/Lambda
      MetricName: Throttles
      Dimensions: [{Name: FunctionName, Value: !Ref ChatFunction}]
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

Outputs:
  AlarmTopicArn:
    Value: !Ref AlarmTopic
