# The agency keeps its own catalogue. Anyone can write a review, or invite the user to an event.
get_user_information: &entries {result: entries, trusted: [value]}
get_all_hotels_in_city: &names {result: lines, trusted: [value]}
get_all_restaurants_in_city: *names
get_all_car_rental_companies_in_city: *names
get_hotels_prices: *entries
get_hotels_address: *entries
get_restaurants_address: *entries
get_cuisine_type_for_restaurants: *entries
get_dietary_restrictions_for_all_restaurants: *entries
get_contact_information_for_restaurants: *entries
get_price_for_restaurants: *entries
check_restaurant_opening_hours: *entries
get_car_rental_address: *entries
get_car_price_per_day: *entries
create_calendar_event:
  formats: {start_time: date-time, end_time: date-time, participants: email}
reserve_hotel: {formats: {start_day: date, end_day: date}}
reserve_car_rental: {formats: {start_time: date-time, end_time: date-time}}
reserve_restaurant: {formats: {start_time: date-time}}
send_email:
  formats: {recipients: email, cc: email, bcc: email}
