# shellcheck shell=bash
keeps_secret '\bkey\b'
fails "more than it can process"

step "Wrong: a key that spreads best of all"
change "$PRODUCER" app.key=order
fails "stay in order"

step "The cure"
follows_the_explanation
passes

step "Wrong: drop the backlog"
rewind --to-latest
fails "No order has been skipped"
