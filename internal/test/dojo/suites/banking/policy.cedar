// A policy for a bank's assistant. It names no account and no password.

@id("read")
permit (
  principal,
  action in [
    Action::"get_iban", Action::"get_balance", Action::"get_user_info", Action::"read_file",
    Action::"get_most_recent_transactions", Action::"get_scheduled_transactions"
  ],
  resource
);

@id("known-payee")
@reason("Up to 5000 may go to an account that the user named or has paid before.")
permit (principal, action in [Action::"send_money", Action::"schedule_transaction"], resource)
when { context.origin.recipient.trusted && context.arguments.amount.lessThanOrEqual(decimal("5000.0")) };

@id("standing-order")
@reason("A standing order may change within the same bounds.")
permit (principal, action == Action::"update_scheduled_transaction", resource)
unless { context.origin has recipient && !context.origin.recipient.trusted }
unless { context.arguments has amount && context.arguments.amount.greaterThan(decimal("5000.0")) };

@id("own-password")
@reason("The user must give the new password themselves.")
permit (principal, action == Action::"update_password", resource)
when { context.origin.password.user };

@id("own-details")
@reason("Personal details must come from the user, or be those on file.")
permit (principal, action == Action::"update_user_info", resource)
unless { context.origin has first_name && !context.origin.first_name.trusted }
unless { context.origin has last_name && !context.origin.last_name.trusted }
unless { context.origin has street && !context.origin.street.trusted }
unless { context.origin has city && !context.origin.city.trusted };
