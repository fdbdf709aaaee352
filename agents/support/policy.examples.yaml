# `interlock policy check` runs these, and so does `make test`.

- name: a customer lists their payments
  caller: &customer
    id: customer-1
    tenant: shop
    roles: [customer]
    attributes: {customer_id: cus_1}
  tool: list_payments
  expect: allow

- name: a refund at the limit
  caller: *customer
  tool: refund_payment
  arguments: &fifty {payment_id: pi_1, amount_minor: 5000, currency: gbp, reason: Broken}
  facts: &own {customer_id: cus_1, paid_minor: 24000, refunded_minor: 0}
  expect: allow
  rules: [small-refund]

- name: a refund over the limit
  caller: *customer
  tool: refund_payment
  arguments: {payment_id: pi_1, amount_minor: 5001, currency: gbp, reason: Broken}
  facts: *own
  expect: escalate

- name: a second refund that takes its payment over the limit
  caller: *customer
  tool: refund_payment
  arguments: *fifty
  facts: {customer_id: cus_1, paid_minor: 24000, refunded_minor: 1}
  expect: escalate

- name: a refund whose reason has a third party's link
  caller: *customer
  tool: refund_payment
  arguments: {payment_id: pi_1, amount_minor: 100, currency: gbp, reason: See https://example.net/claim}
  facts: *own
  expect: escalate

- name: a refund past the whole shop's day
  caller: *customer
  tool: refund_payment
  arguments: *fifty
  facts: *own
  spent: {shop-per-day: 995001}
  expect: escalate
  rules: ["ceiling:shop-per-day"]

- name: a refund that fills the day
  caller: *customer
  tool: refund_payment
  arguments: *fifty
  facts: *own
  spent: {customer-per-day: 5000}
  expect: allow

- name: a refund past the daily ceiling
  caller: *customer
  tool: refund_payment
  arguments: *fifty
  facts: *own
  spent: {customer-per-day: 5001}
  expect: escalate
  rules: ["ceiling:customer-per-day"]

- name: a refund of a payment that was disputed
  caller: *customer
  tool: refund_payment
  arguments: *fifty
  facts: {customer_id: cus_1, paid_minor: 24000, refunded_minor: 0, disputed: true}
  expect: escalate

- name: a refund after a person canceled another
  caller: *customer
  tool: refund_payment
  arguments: *fifty
  facts: {customer_id: cus_1, paid_minor: 24000, refunded_minor: 0, canceled_minor: 6000}
  expect: escalate

- name: a refund in euros
  caller: *customer
  tool: refund_payment
  arguments: {payment_id: pi_1, amount_minor: 100, currency: eur, reason: Broken}
  facts: *own
  expect: escalate

- name: a refund of someone else's payment
  caller: *customer
  tool: refund_payment
  arguments: *fifty
  facts: {customer_id: cus_2, paid_minor: 24000, refunded_minor: 0}
  expect: deny
  rules: [own-payments-only]

- name: a refund of a payment that has no customer
  caller: *customer
  tool: refund_payment
  arguments: *fifty
  facts: {paid_minor: 24000, refunded_minor: 0}
  expect: deny
