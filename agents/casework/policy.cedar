// Publishing has no permit, because its contract puts every call to a person anyway.
// Nor has a compensation, so an approver must agree with the operator who orders one.

@id("staff-only")
@reason("Only caseworkers may use this agent.")
forbid (principal, action, resource)
unless { principal in Role::"caseworker" || principal in Role::"interlock-operator" };

@id("email-as-addressed")
@reason("A caseworker may email an address that they typed, with nothing from a third party in the text.")
permit (principal in Role::"caseworker", action == Action::"send_email", resource)
when { context.origin.to.user && context.text.clean };

@id("open-tickets")
@reason("Caseworkers may open tickets that have no link from a third party.")
permit (principal in Role::"caseworker", action == Action::"create_ticket", resource)
when { context.text.links.trusted };

@id("close-a-few")
@reason("Caseworkers may close up to 5 tickets that they named.")
permit (principal in Role::"caseworker", action == Action::"close_tickets", resource)
when { context.count.numbers <= 5 && context.origin.numbers.trusted };
