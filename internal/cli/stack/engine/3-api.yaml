# The HTTP API, and the policies of those who call it.

Parameters:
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
  RequestsPerSecond:
    Type: Number
    Default: 100
    MinValue: 1
    Description: The rate above which API Gateway answers 429.

Rules:
  WholeJwtSettings:
    RuleCondition: !Not [!Equals [!Ref JwtIssuer, ""]]
    Assertions:
      - Assert: !Not [!Equals [!Ref JwtAudience, ""]]
        AssertDescription: JwtIssuer needs a JwtAudience.

Conditions:
  HasJwt: !Not [!Equals [!Ref JwtIssuer, ""]]

Resources:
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
          ATTACHMENTS_BUCKET: !Ref AttachmentsBucket
          QUEUE_URL: !Ref Queue
          MAX_CONCURRENT_RUNS: !Ref MaxConcurrentRuns
          JWT_ISSUER: !Ref JwtIssuer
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

  IamMcpRoute:
    Type: AWS::ApiGatewayV2::Route
    Properties: {ApiId: !Ref IamApi, RouteKey: "ANY /mcp/{agent}", Target: !Sub "integrations/${IamIntegration}", AuthorizationType: AWS_IAM}

  IamMcpPermission:
    Type: AWS::Lambda::Permission
    Properties:
      FunctionName: !Ref ApiFunction
      Action: lambda:InvokeFunction
      Principal: apigateway.amazonaws.com
      SourceArn: !Sub arn:${AWS::Partition}:execute-api:${AWS::Region}:${AWS::AccountId}:${IamApi}/*/*/mcp/*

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

  JwtMcpRoute:
    Type: AWS::ApiGatewayV2::Route
    Condition: HasJwt
    Properties: {ApiId: !Ref JwtApi, RouteKey: "ANY /mcp/{agent}", Target: !Sub "integrations/${JwtIntegration}", AuthorizationType: JWT, AuthorizerId: !Ref JwtAuthorizer}

  JwtMcpPermission:
    Type: AWS::Lambda::Permission
    Condition: HasJwt
    Properties:
      FunctionName: !Ref ApiFunction
      Action: lambda:InvokeFunction
      Principal: apigateway.amazonaws.com
      SourceArn: !Sub arn:${AWS::Partition}:execute-api:${AWS::Region}:${AWS::AccountId}:${JwtApi}/*/*/mcp/*

  # It names the issuer to an MCP client that has no token yet, and says nothing else.
  JwtDiscoveryRoute:
    Type: AWS::ApiGatewayV2::Route
    Condition: HasJwt
    Properties: {ApiId: !Ref JwtApi, RouteKey: "GET /.well-known/{document+}", Target: !Sub "integrations/${JwtIntegration}", AuthorizationType: NONE}

  JwtDiscoveryPermission:
    Type: AWS::Lambda::Permission
    Condition: HasJwt
    Properties:
      FunctionName: !Ref ApiFunction
      Action: lambda:InvokeFunction
      Principal: apigateway.amazonaws.com
      SourceArn: !Sub arn:${AWS::Partition}:execute-api:${AWS::Region}:${AWS::AccountId}:${JwtApi}/*/GET/.well-known/*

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

  AgentPolicy:
    Type: AWS::IAM::ManagedPolicy
    Properties:
      Description: Calls tools through Interlock, and reads their results. It cannot reach an approval.
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Action: [execute-api:Invoke]
            # Any agent's name and any run's ID. The stage is named, since a wildcard there would also match a path.
            Resource:
              - !Sub arn:${AWS::Partition}:execute-api:${AWS::Region}:${AWS::AccountId}:${IamApi}/$default/POST/mcp/*
              - !Sub arn:${AWS::Partition}:execute-api:${AWS::Region}:${AWS::AccountId}:${IamApi}/$default/GET/mcp/*
              - !Sub arn:${AWS::Partition}:execute-api:${AWS::Region}:${AWS::AccountId}:${IamApi}/$default/POST/v1/calls
              - !Sub arn:${AWS::Partition}:execute-api:${AWS::Region}:${AWS::AccountId}:${IamApi}/$default/GET/v1/runs/*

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
            Resource:
              - !Sub arn:${AWS::Partition}:execute-api:${AWS::Region}:${AWS::AccountId}:${IamApi}/*/*/v1/*
              - !Sub arn:${AWS::Partition}:execute-api:${AWS::Region}:${AWS::AccountId}:${IamApi}/*/*/mcp/*
          - Effect: Allow
            Action: [sqs:ReceiveMessage, sqs:ChangeMessageVisibility, sqs:DeleteMessage, sqs:GetQueueAttributes]
            Resource: !GetAtt DeadLetterQueue.Arn
          - Effect: Allow
            Action: [sqs:SendMessage]
            Resource: !GetAtt Queue.Arn

Outputs:
  ApiUrl:
    Description: The API for tokens or, without a JwtIssuer, the same as IamApiUrl.
    Value: !If [HasJwt, !GetAtt JwtApi.ApiEndpoint, !GetAtt IamApi.ApiEndpoint]
  IamApiUrl:
    Description: The API for requests that are signed with AWS credentials.
    Value: !GetAtt IamApi.ApiEndpoint
  ProducerPolicyArn:
    Description: Attach this to the role of a system that sends requests.
    Value: !Ref ProducerPolicy
  AgentPolicyArn:
    Description: Attach this to the role of an agent of your own that calls tools through /mcp or /v1/calls.
    Value: !Ref AgentPolicy
  OperatorPolicyArn:
    Description: Attach this to the role of whoever runs interlock --stack.
    Value: !Ref OperatorPolicy
