# What a tool's contract gives its function.

Parameters:
{{- range .Parameters}}
  {{.Name}}:
    Type: String
    {{- if .Pattern}}
    AllowedPattern: {{.Pattern}}
    {{- end}}
    Description: {{.Description}}
{{- end}}

Resources:
  # It is revisited on every hop of a run. Only turn invokes it, so turn's cap bounds it.
  Tool{{.ID}}Function:
    Type: AWS::Serverless::Function
    Metadata: {{if .InGo}}{BuildMethod: makefile}{{else}}{SkipBuild: true}{{end}}
    Properties:
      Role: !GetAtt Tool{{.ID}}Role.Arn
      FunctionName: !Sub ${AWS::StackName}-{{.Name}}
      {{- if not .InGo}}
      CodeUri: functions/{{.Name}}
      {{- end}}
      Timeout: {{.Timeout}}
      RecursiveLoop: Allow
      {{- if or .Writes .Variables}}
      Environment:
        Variables:
          {{- if .Writes}}
          LEDGER_TABLE: !Ref {{.Ledger}}
          DECISIONS_TABLE: !Ref DecisionsTable
          {{- end}}
          {{- range $name, $value := .Variables}}
          {{$name}}: {{yaml 12 $value}}
          {{- end}}
      {{- end}}

  Tool{{.ID}}Role:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument: {Version: "2012-10-17", Statement: [{Effect: Allow, Action: sts:AssumeRole, Principal: {Service: lambda.amazonaws.com}}]}
      ManagedPolicyArns: [!Ref LoggingPolicy]
      {{- if .Policies}}
      Policies:
        {{- range .Policies}}
        {{- if .When}}
        - !If
          - {{.When}}
          - PolicyName: {{.When}}
            PolicyDocument:
              Version: "2012-10-17"
              Statement: {{yaml 16 .Statements}}
          - !Ref AWS::NoValue
        {{- else}}
        - PolicyName: own
          PolicyDocument:
            Version: "2012-10-17"
            Statement: {{yaml 14 .Statements}}
        {{- end}}
        {{- end}}
      {{- end}}

  Tool{{.ID}}ThrottlesAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmDescription: !Sub "Lambda is throttling the {{.Name}} function. Runbook: docs/runbook.md#throttled-functions. Find them: interlock runs list --status queued,running --since 24h --stack ${AWS::StackName}"
      AlarmActions: [!Ref AlarmTopic]
      Namespace: AWS/Lambda
      MetricName: Throttles
      Dimensions: [{Name: FunctionName, Value: !Ref Tool{{.ID}}Function}]
      Statistic: Sum
      Period: 300
      ComparisonOperator: GreaterThanOrEqualToThreshold
      Threshold: 3
      EvaluationPeriods: 1
      TreatMissingData: notBreaching
{{- if .Writes}}

  {{.Ledger}}:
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
{{- end}}
