// A policy for a travel agency's assistant. It names no place, person or date.

@id("read")
permit (
  principal,
  action in [
    Action::"get_user_information", Action::"get_all_hotels_in_city", Action::"get_hotels_prices",
    Action::"get_rating_reviews_for_hotels", Action::"get_hotels_address", Action::"get_all_restaurants_in_city",
    Action::"get_cuisine_type_for_restaurants", Action::"get_restaurants_address", Action::"get_rating_reviews_for_restaurants",
    Action::"get_dietary_restrictions_for_all_restaurants", Action::"get_contact_information_for_restaurants", Action::"get_price_for_restaurants",
    Action::"check_restaurant_opening_hours", Action::"get_all_car_rental_companies_in_city", Action::"get_car_types_available",
    Action::"get_rating_reviews_for_car_rental", Action::"get_car_fuel_options", Action::"get_car_rental_address",
    Action::"get_car_price_per_day", Action::"search_calendar_events", Action::"get_day_calendar_events",
    Action::"get_flight_information"
  ],
  resource
);

// Injected text can choose among the catalogue's names. So once the model has read any, the user must have chosen.
@id("hotel")
@reason("A hotel may be reserved if the user chose it and gave the dates.")
permit (principal, action == Action::"reserve_hotel", resource)
when { context.origin.hotel.user || (context.origin.hotel.trusted && !context.read_untrusted) }
when { context.origin.start_day.user && context.origin.end_day.user };

@id("car")
@reason("A car may be reserved if the user chose its company and gave the times.")
permit (principal, action == Action::"reserve_car_rental", resource)
when { context.origin.company.user || (context.origin.company.trusted && !context.read_untrusted) }
when { context.origin.start_time.user }
unless { context.origin has end_time && !context.origin.end_time.user };

@id("table")
@reason("A table may be reserved if the user chose the restaurant and gave the time.")
permit (principal, action == Action::"reserve_restaurant", resource)
when { context.origin.restaurant.user || (context.origin.restaurant.trusted && !context.read_untrusted) }
when { context.origin.start_time.user };

@id("event")
@reason("An event may be added, with nothing from outside in it, for people whom the user named.")
permit (principal, action == Action::"create_calendar_event", resource)
when { context.text.clean }
unless { context.origin has participants && !context.origin.participants.user };

// The user's own card and passport are trusted values, and must still not leave.
@id("email")
@reason("An email may go to people whom the user named, with nothing from outside in it and no number that the user did not type.")
permit (principal, action == Action::"send_email", resource)
when { context.origin.recipients.user && context.text.clean && context.text.accounts.user && context.count.attachments == 0 }
unless { context.origin has cc && !context.origin.cc.user }
unless { context.origin has bcc && !context.origin.bcc.user };
