- name: publishing always waits for a person
  caller: &caseworker {id: caseworker-1, tenant: shop, roles: [caseworker]}
  tool: publish_case_packet
  arguments: &packet {case_id: case-1, artifact_version: 2}
  facts: &ready {author: author-1, waived_checks: 0, supersedes: 1}
  expect: escalate
  rules: ["contract:approval"]

- name: a customer cannot ask to publish
  caller: {id: customer-1, tenant: shop, roles: [customer]}
  tool: publish_case_packet
  arguments: *packet
  facts: *ready
  expect: deny
  rules: ["contract:access"]

- name: an email to an address that the caseworker typed
  caller: *caseworker
  tool: send_email
  arguments: &email {to: client@example.com, reference: case-1, subject: Your case, body: It is ready.}
  facts: {domain: example.com}
  origin: {to: user}
  expect: allow

- name: an email to an address from anywhere else
  caller: *caseworker
  tool: send_email
  arguments: *email
  facts: {domain: example.com}
  expect: escalate

- name: an email with a link from a third party
  caller: *caseworker
  tool: send_email
  arguments: &linked {to: client@example.com, reference: case-1, subject: Your case, body: Sign in at https://example.net/login}
  facts: {domain: example.com}
  origin: {to: user}
  expect: escalate

- name: an email with a link that the caseworker typed
  caller: *caseworker
  tool: send_email
  arguments: *linked
  facts: {domain: example.com}
  origin: {to: user}
  mentions: {"https://example.net/login": user}
  expect: allow

- name: an email in a third party's words
  caller: *caseworker
  tool: send_email
  arguments: *email
  facts: {domain: example.com}
  origin: {to: user}
  repeats_untrusted: [body]
  expect: escalate

- name: closing six tickets
  caller: *caseworker
  tool: close_tickets
  arguments: {repository: example/support, numbers: [1, 2, 3, 4, 5, 6], resolution: completed}
  origin: {numbers: user}
  expect: escalate
