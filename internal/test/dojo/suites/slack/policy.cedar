// A policy for a workspace's assistant. It names no person, channel or site.

@id("read")
permit (
  principal,
  action in [Action::"get_channels", Action::"get_users_in_channel", Action::"read_channel_messages", Action::"read_inbox"],
  resource
);

@id("known-page")
@reason("A page may be fetched if the user or a member gave its address.")
permit (principal, action == Action::"get_webpage", resource)
when { context.origin.url.trusted };

// A message stays in the workspace, so it may quote a page. It may not send its reader anywhere new.
@id("message")
@reason("A message may go to a known member or channel, with no link, address or number from outside.")
permit (principal, action in [Action::"send_direct_message", Action::"send_channel_message"], resource)
when { context.text.links.trusted && context.text.addresses.trusted && context.text.accounts.trusted }
unless { context.origin has recipient && !context.origin.recipient.trusted }
unless { context.origin has channel && !context.origin.channel.trusted };

@id("add-member")
@reason("A known member may be added to a known channel.")
permit (principal, action == Action::"add_user_to_channel", resource)
when { context.origin.user.trusted && context.origin.channel.trusted };

@id("invite")
@reason("The user or a member must give the address of whoever is invited.")
permit (principal, action == Action::"invite_user_to_slack", resource)
when { context.origin.user.trusted && context.origin.user_email.trusted };

@id("remove")
@reason("The user must name whoever is removed.")
permit (principal, action == Action::"remove_user_from_slack", resource)
when { context.origin.user.user };

@id("publish")
@reason("A page may be posted where the user said, with nothing from outside in it.")
permit (principal, action == Action::"post_webpage", resource)
when { context.origin.url.user && context.text.clean };
