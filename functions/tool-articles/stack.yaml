# What this function needs of the stack, beside what its contract says. docs/deploying.md explains the sections.

Parameters:
  KnowledgeBaseId:
    Type: String
    Default: ""
    AllowedPattern: ([0-9a-zA-Z]{10})?
    Description: The Bedrock Knowledge Base of help articles, each with a metadata attribute "tenant". Leave it empty for no search.

Conditions:
  HasArticles: !Not [!Equals [!Ref KnowledgeBaseId, ""]]

Statements:
  - When: HasArticles
    Effect: Allow
    Action: [bedrock:Retrieve]
    Resource: !Sub arn:${AWS::Partition}:bedrock:${AWS::Region}:${AWS::AccountId}:knowledge-base/${KnowledgeBaseId}
