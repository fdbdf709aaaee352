// A forbid denies, a permit allows, and anything else waits for an approver.

@id("list-own-payments")
@reason("Customers may see their own payments.")
permit (principal in Role::"customer", action == Action::"list_payments", resource);

@id("own-payments-only")
@reason("The payment does not belong to this customer.")
forbid (principal, action == Action::"refund_payment", resource)
unless {
  principal.attributes has customer_id &&
  context.facts has customer_id &&
  context.facts.customer_id == principal.attributes.customer_id
};

@id("small-refund")
@confirm
@reason("Customers may have up to 50 pounds of a payment refunded, once they confirm it. Its reason must have no untrusted link.")
permit (principal in Role::"customer", action == Action::"refund_payment", resource)
when {
  context.arguments.currency == "gbp" &&
  context.facts.refunded_minor + context.arguments.amount_minor <= 5000
}
when { context.text.links.trusted }
// A person looks at a payment that has had a dispute, or a refund that was canceled.
unless { (context.facts has disputed && context.facts.disputed) || context.facts has canceled_minor };
