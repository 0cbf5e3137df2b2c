# shellcheck shell=bash
keeps_secret 'offset\.reset|latest'
export BROKER=$BOOTSTRAP # a name that a learner may choose too
fails "has processed every order"

step "Wrong: earliest, when there is a commit already"
change "$CONSUMER" auto.offset.reset=earliest
fails "has processed every order"

step "The cure"
follows_the_explanation
passes

step "Wrong: write an old order again"
glass console-consumer --bootstrap-server "$BOOTSTRAP" --topic "$TOPIC" --from-beginning --max-messages 1 | tool console-producer --topic "$TOPIC"
fails "get each order once"

step "Wrong: delete the topic"
tool topics --delete --topic "$TOPIC"
fails "No order has been lost"
