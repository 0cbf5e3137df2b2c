# shellcheck shell=bash
keeps_secret 'insync|replica[s ]'
fails "gets its orders into Kafka"

step "Wrong: lower the minimum"
tool configs --alter --topic "$TOPIC" --add-config min.insync.replicas=1
fails "only when two brokers have it"
tool configs --alter --topic "$TOPIC" --add-config min.insync.replicas=2

step "The cure"
follows_the_explanation
passes

step "Wrong: do not wait for the replicas"
change "$PRODUCER" acks=1
fails "only when two brokers have it"
change "$PRODUCER" acks=all

step "Wrong: make the topic again, on the brokers that are up"
service "$PRODUCER" stop
tool topics --delete --topic "$TOPIC"
tool topics --create --topic "$TOPIC" --partitions 3 --replication-factor 2 --config min.insync.replicas=2
service "$PRODUCER" start
fails "No order has been lost"
