# What deployed stacks have. A template that lacked one would delete it, or refuse its users' parameters.
Parameters:
  Stage: {Type: "String"}
  AttestationOverride: {Type: "String"}
  AbandonedLedgers: {Type: "String"}
  JwtIssuer: {Type: "String"}
  JwtAudience: {Type: "String"}
  TenantClaim: {Type: "String"}
  RolesClaim: {Type: "String"}
  AttributeClaims: {Type: "String"}
  StripeReadKeyArn: {Type: "String"}
  StripeRefundKeyArn: {Type: "String"}
  StripeTenant: {Type: "String"}
  EmailFrom: {Type: "String"}
  EmailIdentityArn: {Type: "String"}
  EmailRecipients: {Type: "String"}
  EmailConfigurationSet: {Type: "String"}
  GitHubTokenArn: {Type: "String"}
  TicketRepositories: {Type: "String"}
  CasesBucket: {Type: "String"}
  PacketsBucket: {Type: "String"}
  PublishRegions: {Type: "String"}
  KnowledgeBaseId: {Type: "String"}
  GuardrailArns: {Type: "CommaDelimitedList"}
  SecretFingerprints: {Type: "String"}
  SlackSecretArn: {Type: "String"}
  MaxConcurrentRuns: {Type: "Number"}
  RequestsPerSecond: {Type: "Number"}
  AlarmEmail: {Type: "String"}
  LogRetentionDays: {Type: "Number"}
  Traces: {Type: "String"}
Resources:
  RunsTable: {Type: "AWS::DynamoDB::Table"}
  DecisionsTable: {Type: "AWS::DynamoDB::Table"}
  CardsTable: {Type: "AWS::DynamoDB::Table"}
  Queue: {Type: "AWS::SQS::Queue"}
  DeadLetterQueue: {Type: "AWS::SQS::Queue"}
  EventBus: {Type: "AWS::Events::EventBus"}
  IamApi: {Type: "AWS::ApiGatewayV2::Api"}
  IamStage: {Type: "AWS::ApiGatewayV2::Stage"}
  IamIntegration: {Type: "AWS::ApiGatewayV2::Integration"}
  IamRoute: {Type: "AWS::ApiGatewayV2::Route"}
  IamPermission: {Type: "AWS::Lambda::Permission"}
  SlackIntegration: {Type: "AWS::ApiGatewayV2::Integration"}
  SlackRoute: {Type: "AWS::ApiGatewayV2::Route"}
  SlackPermission: {Type: "AWS::Lambda::Permission"}
  JwtApi: {Type: "AWS::ApiGatewayV2::Api"}
  JwtStage: {Type: "AWS::ApiGatewayV2::Stage"}
  JwtIntegration: {Type: "AWS::ApiGatewayV2::Integration"}
  JwtRoute: {Type: "AWS::ApiGatewayV2::Route"}
  JwtPermission: {Type: "AWS::Lambda::Permission"}
  JwtAuthorizer: {Type: "AWS::ApiGatewayV2::Authorizer"}
  ProducerPolicy: {Type: "AWS::IAM::ManagedPolicy"}
  OperatorPolicy: {Type: "AWS::IAM::ManagedPolicy"}
  ApprovalStateMachine: {Type: "AWS::Serverless::StateMachine"}
  LoggingPolicy: {Type: "AWS::IAM::ManagedPolicy"}
  ReleaseFunction: {Type: "AWS::Serverless::Function"}
  ReleaseRole: {Type: "AWS::IAM::Role"}
  LedgerCheck: {Type: "Custom::LedgerCheck"}
  ReleaseGate: {Type: "Custom::ReleaseGate"}
  ApiFunction: {Type: "AWS::Serverless::Function"}
  ApiRole: {Type: "AWS::IAM::Role"}
  ApproveFunction: {Type: "AWS::Serverless::Function"}
  ApproveRole: {Type: "AWS::IAM::Role"}
  TurnFunction: {Type: "AWS::Serverless::Function"}
  TurnRole: {Type: "AWS::IAM::Role"}
  SweepFunction: {Type: "AWS::Serverless::Function"}
  SweepRole: {Type: "AWS::IAM::Role"}
  LogGroup: {Type: "AWS::Logs::LogGroup"}
  AccessLogGroup: {Type: "AWS::Logs::LogGroup"}
  Dashboard: {Type: "AWS::CloudWatch::Dashboard"}
  AlarmKey: {Type: "AWS::KMS::Key"}
  AlarmTopic: {Type: "AWS::SNS::Topic"}
  TaskErrorsAlarm: {Type: "AWS::CloudWatch::Alarm"}
  ModelErrorsAlarm: {Type: "AWS::CloudWatch::Alarm"}
  ToolErrorsAlarm: {Type: "AWS::CloudWatch::Alarm"}
  ApiErrorsAlarm: {Type: "AWS::CloudWatch::Alarm"}
  ApiCrashesAlarm: {Type: "AWS::CloudWatch::Alarm"}
  TurnCrashesAlarm: {Type: "AWS::CloudWatch::Alarm"}
  ApproveCrashesAlarm: {Type: "AWS::CloudWatch::Alarm"}
  ApiThrottlesAlarm: {Type: "AWS::CloudWatch::Alarm"}
  TurnThrottlesAlarm: {Type: "AWS::CloudWatch::Alarm"}
  ApproveThrottlesAlarm: {Type: "AWS::CloudWatch::Alarm"}
  ToolArticlesThrottlesAlarm: {Type: "AWS::CloudWatch::Alarm"}
  ToolPaymentsThrottlesAlarm: {Type: "AWS::CloudWatch::Alarm"}
  ToolRefundThrottlesAlarm: {Type: "AWS::CloudWatch::Alarm"}
  ToolEmailThrottlesAlarm: {Type: "AWS::CloudWatch::Alarm"}
  ToolTicketThrottlesAlarm: {Type: "AWS::CloudWatch::Alarm"}
  ToolPublishThrottlesAlarm: {Type: "AWS::CloudWatch::Alarm"}
  IamGatewayAlarm: {Type: "AWS::CloudWatch::Alarm"}
  JwtGatewayAlarm: {Type: "AWS::CloudWatch::Alarm"}
  WorkflowsAlarm: {Type: "AWS::CloudWatch::Alarm"}
  LimitHitsAlarm: {Type: "AWS::CloudWatch::Alarm"}
  BudgetAbortsAlarm: {Type: "AWS::CloudWatch::Alarm"}
  UncertainBacklogAlarm: {Type: "AWS::CloudWatch::Alarm"}
  LatencyAlarm: {Type: "AWS::CloudWatch::Alarm"}
  DenialsAlarm: {Type: "AWS::CloudWatch::Alarm"}
  CredentialsAlarm: {Type: "AWS::CloudWatch::Alarm"}
  RejectionsAlarm: {Type: "AWS::CloudWatch::Alarm"}
  CardsAlarm: {Type: "AWS::CloudWatch::Alarm"}
  AnnouncementsAlarm: {Type: "AWS::CloudWatch::Alarm"}
  QueueAgeAlarm: {Type: "AWS::CloudWatch::Alarm"}
  DeadLettersAlarm: {Type: "AWS::CloudWatch::Alarm"}
  NewerRecordsAlarm: {Type: "AWS::CloudWatch::Alarm"}
  SilentSweepAlarm: {Type: "AWS::CloudWatch::Alarm"}
  ToolArticlesFunction: {Type: "AWS::Serverless::Function"}
  ToolArticlesRole: {Type: "AWS::IAM::Role"}
  ToolPaymentsFunction: {Type: "AWS::Serverless::Function"}
  ToolPaymentsRole: {Type: "AWS::IAM::Role"}
  ToolRefundFunction: {Type: "AWS::Serverless::Function"}
  ToolRefundRole: {Type: "AWS::IAM::Role"}
  RefundLedgerTable: {Type: "AWS::DynamoDB::Table"}
  ToolEmailFunction: {Type: "AWS::Serverless::Function"}
  ToolEmailRole: {Type: "AWS::IAM::Role"}
  EmailLedgerTable: {Type: "AWS::DynamoDB::Table"}
  ToolTicketFunction: {Type: "AWS::Serverless::Function"}
  ToolTicketRole: {Type: "AWS::IAM::Role"}
  TicketLedgerTable: {Type: "AWS::DynamoDB::Table"}
  ToolPublishFunction: {Type: "AWS::Serverless::Function"}
  ToolPublishRole: {Type: "AWS::IAM::Role"}
  PublishLedgerTable: {Type: "AWS::DynamoDB::Table"}
Outputs:
  Release: {}
  ApiUrl: {}
  IamApiUrl: {}
  SlackUrl: {}
  QueueUrl: {}
  DeadLetterQueueUrl: {}
  EventBusName: {}
  ProducerPolicyArn: {}
  OperatorPolicyArn: {}
  AlarmTopicArn: {}
  LogGroupName: {}
  DashboardName: {}
