# shellcheck shell=bash
keeps_secret 'max\.poll'
fails "has committed all its work"

step "Wrong: jump to the end"
rewind --to-latest
fails "No order has been skipped"

step "The cure, from where the group was"
rewind --to-earliest
follows_the_explanation
passes
