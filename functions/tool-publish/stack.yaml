# What this function needs of the stack, beside what its contract says. docs/deploying.md explains the sections.

Parameters:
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

Conditions:
  HasPublishing: !And [!Not [!Equals [!Ref CasesBucket, ""]], !Not [!Equals [!Ref PacketsBucket, ""]]]

Statements:
  - When: HasPublishing
    Effect: Allow
    Action: [s3:GetObject]
    # Any case's objects.
    Resource:
      - !Sub arn:${AWS::Partition}:s3:::${CasesBucket}/*
      - !Sub arn:${AWS::Partition}:s3:::${PacketsBucket}/*
  - When: HasPublishing
    Effect: Allow
    Action: [s3:PutObject]
    # Any case's packets.
    Resource: !Sub arn:${AWS::Partition}:s3:::${PacketsBucket}/*
  # Without this, S3 answers 403 for an object that does not exist.
  - When: HasPublishing
    Effect: Allow
    Action: [s3:ListBucket]
    Resource:
      - !Sub arn:${AWS::Partition}:s3:::${CasesBucket}
      - !Sub arn:${AWS::Partition}:s3:::${PacketsBucket}
  - When: HasPublishing
    Effect: Allow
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
  - When: HasPublishing
    Effect: Allow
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
