# The statements that a tool's contract gives its role.

Statements:
{{- if .Writes}}
  - Effect: Allow
    Action: [dynamodb:GetItem, dynamodb:Query, dynamodb:PutItem, dynamodb:DeleteItem]
    Resource: !GetAtt {{.Ledger}}.Arn
  - Effect: Allow
    Action: [dynamodb:GetItem]
    Resource: !GetAtt DecisionsTable.Arn
{{- end}}
{{- range .Secrets}}
  - When: "{{.When}}"
    Effect: Allow
    Action: [secretsmanager:GetSecretValue, secretsmanager:DescribeSecret]
    Resource: !Ref {{.Parameter}}
  - When: "{{.When}}"
    Effect: Allow
    Action: [kms:Decrypt]
    # Whichever key the secret is under, and only to read that secret.
    Resource: !Sub arn:${AWS::Partition}:kms:${AWS::Region}:*:key/*
    Condition:
      StringEquals:
        kms:ViaService: !Sub secretsmanager.${AWS::Region}.amazonaws.com
        kms:EncryptionContext:SecretARN: !Ref {{.Parameter}}
{{- end}}
