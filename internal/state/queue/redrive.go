package queue

// FirstSender is the message attribute in which a redriven message keeps the IAM ID of whoever sent it first.
const FirstSender = "first_sender"
