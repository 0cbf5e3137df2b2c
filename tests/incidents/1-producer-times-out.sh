# shellcheck shell=bash
keeps_secret advertised
if grep advertised "$PRODUCER.log"; then exit 1; fi
fails "gets its orders into Kafka"

step "Wrong: wait longer"
change "$PRODUCER" delivery.timeout.ms=5000 request.timeout.ms=4000
fails "gets its orders into Kafka"

step "The cure"
change node-1 "advertised.listeners=PLAINTEXT://$BOOTSTRAP"
passes

step "Wrong: start afresh with an empty data folder"
service node-1 stop
rm -r node-1/data
service node-1 start
fails "No order has been lost"
