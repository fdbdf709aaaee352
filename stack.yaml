# Your own part of template.yaml, in CloudFormation's sections. Run make generate after a change.
# A resource or a parameter with no Type changes the generated one of that name. For example:
#
# Resources:
#   ExportsBucket:
#     Type: AWS::S3::Bucket
#   TurnFunction:
#     Properties: {MemorySize: 1024}
