# The stage, and the checks that can stop a deploy.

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

Conditions:
  # By name too, because --parameter-overrides replaces all that samconfig.toml gives.
  IsProd: !Or [!Equals [!Ref Stage, prod], !Equals [!Ref AWS::StackName, interlock-prod]]

Resources:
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
      Ledgers:{{range .Ledgers}}
        {{.}}: !Ref {{.}}{{else}} {}{{end}}

  ReleaseGate:
    Type: Custom::ReleaseGate
    Condition: IsProd
    Properties:
      ServiceToken: !GetAtt ReleaseFunction.Arn
      ServiceTimeout: 120
      Build: !Ref ReleaseFunction.Version
      Override: !Ref AttestationOverride

Outputs:
  Release:
    Condition: IsProd
    Description: Whether the deployed agents were attested and, if not, the reason given for deploying them.
    Value: !GetAtt ReleaseGate.Record
