env:
  KNOWLEDGE_BASE_ID: SANDBOX001
calls:
  - tool: search_articles
    ask: How long does a refund take?
    caller: {id: customer-1, tenant: shop, roles: [customer], attributes: {customer_id: cus_sandbox}}
    arguments: {query: How long does a refund take?}
