# `interlock policy check` runs these, and so does `make test`.

- name: grant_credit is allowed
  caller: {"id":"customer-1","tenant":"shop","roles":["customer"],"attributes":{"customer_id":"cus_1"}}
  tool: grant_credit
  arguments: {"account_id":"acct_1","note":"The delivery was late.","points":100}
  facts: {"customer_id":"cus_1","tenant":""}
  expect: allow

- name: grant_credit on what is someone else's
  caller: {"id":"customer-1","tenant":"shop","roles":["customer"],"attributes":{"customer_id":"cus_1"}}
  tool: grant_credit
  arguments: {"account_id":"acct_1","note":"The delivery was late.","points":100}
  facts: {"customer_id":"someone-else","tenant":""}
  expect: deny

- name: grant_credit past the daily ceiling
  caller: {"id":"customer-1","tenant":"shop","roles":["customer"],"attributes":{"customer_id":"cus_1"}}
  tool: grant_credit
  arguments: {"account_id":"acct_1","note":"The delivery was late.","points":100}
  facts: {"customer_id":"cus_1","tenant":""}
  spent: {grant_credit-per-day: 1000}
  expect: escalate
