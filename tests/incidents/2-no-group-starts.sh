# shellcheck shell=bash
keeps_secret 'replication|coordinator'
fails "has processed every order"

step "Wrong: the replication factor of other topics"
change node-1 default.replication.factor=1
fails "has processed every order"

step "The cure"
follows_the_explanation
passes

step "Wrong: delete the topic"
tool topics --delete --topic "$TOPIC"
fails "No order has been lost"
