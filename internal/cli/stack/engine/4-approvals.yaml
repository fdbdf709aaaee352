# The approval workflow, and Slack.

Parameters:
  SlackSecretArn:
    Type: String
    Default: ""
    AllowedPattern: (arn:.+:secretsmanager:.+)?
    Description: A secret that holds the Slack app's bot_token and signing_secret as JSON. Leave it empty for no Slack.

Conditions:
  HasSlack: !Not [!Equals [!Ref SlackSecretArn, ""]]

Resources:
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

Outputs:
  SlackUrl:
    Description: The request URL for the Slack app.
    Value: !Sub ${IamApi.ApiEndpoint}/slack/interactions
