# shellcheck shell=bash
step "Wrong: read what is not committed"
change "$CONSUMER" isolation.level=read_uncommitted
fails "No unconfirmed order is processed"
