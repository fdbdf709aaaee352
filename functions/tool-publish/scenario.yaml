env:
  CASES_BUCKET: cases
  PACKETS_BUCKET: packets
  PUBLISH_REGIONS: shop=us-east-1
calls:
  - tool: publish_case_packet
    ask: Publish version 1 of case-1001
    caller: {id: caseworker-1, tenant: shop, roles: [caseworker]}
    arguments: {case_id: case-1001, artifact_version: 1}
    effects: 2 # The packet, and current.json.
    superseded_by: {case_id: case-1001, artifact_version: 2}
