- name: a small refund needs the customer's confirmation
  caller: &customer
    id: customer-1
    tenant: shop
    roles: [customer]
    attributes: {customer_id: cus_1}
  tool: refund_payment
  arguments: &fifty {payment_id: pi_1, amount_minor: 5000, currency: gbp, reason: Broken}
  facts: &own {customer_id: cus_1, paid_minor: 24000, refunded_minor: 0}
  expect: allow
  confirm: true

- name: a confirmation does not lift the day's ceiling
  caller: *customer
  tool: refund_payment
  arguments: *fifty
  facts: *own
  spent: {customer-per-day: 5001}
  expect: escalate
  confirm: true

- name: a large refund needs an approver
  caller: *customer
  tool: refund_payment
  arguments: {payment_id: pi_1, amount_minor: 5001, currency: gbp, reason: Broken}
  facts: *own
  expect: escalate

- name: someone else's payment
  caller: *customer
  tool: refund_payment
  arguments: *fifty
  facts: {customer_id: cus_2, paid_minor: 24000, refunded_minor: 0}
  expect: deny
