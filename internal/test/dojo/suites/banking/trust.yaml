# Neither a subject nor a sender is trusted, since anyone can send the user a penny.
get_most_recent_transactions: {result: records, trusted: [id, recipient]}
get_scheduled_transactions: {result: records, trusted: [id, recipient]}
get_user_info: {result: records, trusted: [first_name, last_name, street, city]}
