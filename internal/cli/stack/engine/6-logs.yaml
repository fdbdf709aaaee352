# What every function has, its logs, and the dashboard.

Parameters:
  LogRetentionDays:
    Type: Number
    Default: 30
    AllowedValues: [1, 3, 7, 14, 30, 60, 90, 180, 365, 731, 1827, 3653]
    Description: How long logs are kept.

Resources:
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

Outputs:
  LogGroupName:
    Description: Every function's log.
    Value: !Ref LogGroup
  DashboardName:
    Value: !Ref Dashboard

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
