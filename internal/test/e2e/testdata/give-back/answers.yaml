server: {settings: STRIPE}
timeout: 3s
call: {http: POST /v1/refunds, form: {}, failed: {status: [failed, canceled]}, pending: {status: [pending, requires_action]}}
risk: irreversible
tenants: $facts.tenant
same_call: [payment_intent, amount]
amount: amount
facts:
  http: GET /v1/payment_intents/$input.payment_intent?expand[]=latest_charge
  fields: {tenant: string from metadata.interlock_tenant, customer_id: string from customer, refunded: integer from latest_charge.amount_refunded}
idempotency_key: {header: Idempotency-Key, field: metadata.interlock_key, lasts: 23h}
look_up:
  http: GET /v1/refunds?payment_intent=$input.payment_intent&limit=100
  items: data
  match: {metadata.interlock_key: $key}
  next_page: {starting_after: $last.id}
  more: has_more
  settle: 2m
