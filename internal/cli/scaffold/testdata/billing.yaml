openapi: 3.1.0
info: {title: Billing, version: "1"}
security: [{oauth: [credits]}]
components:
  securitySchemes:
    oauth: {type: oauth2, flows: {clientCredentials: {tokenUrl: /token, scopes: {credits: Make credits}}}}
paths:
  /invoices/{invoice_id}/credits:
    post:
      operationId: createCredit
      summary: Credits part of an invoice.
      parameters:
        - {name: invoice_id, in: path, required: true, schema: {type: string, pattern: '^inv_\w{1,40}$'}}
        - {name: Idempotency-Key, in: header, schema: {type: string}}
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [amount]
              properties:
                amount: {type: integer, minimum: 1, maximum: 100000}
                memo: {type: string, maxLength: 200}
      responses:
        "201":
          description: The credit.
          content: {application/json: {schema: {type: object, properties: {id: {type: string}, amount: {type: integer}}}}}
