// A forbid denies, a permit allows, and anything else waits for an approver.

@id("grant_credit-own-only")
@reason("It does not belong to this caller.")
forbid (principal, action == Action::"grant_credit", resource)
unless {
  principal.attributes has customer_id &&
  context.facts has customer_id &&
  context.facts.customer_id == principal.attributes.customer_id
};

@id("grant_credit")
permit (principal in Role::"customer", action == Action::"grant_credit", resource);
