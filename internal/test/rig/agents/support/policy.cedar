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
@reason("Customers may have up to 50 pounds of a payment refunded.")
permit (principal in Role::"customer", action == Action::"refund_payment", resource)
when {
  context.arguments.currency == "gbp" &&
  context.facts.refunded_minor + context.arguments.amount_minor <= 5000
};

@id("search-articles")
@reason("Customers may read the help articles.")
permit (principal in Role::"customer", action == Action::"search_articles", resource);
