# shellcheck shell=bash
keeps_secret 'compact|retention\.ms'
fails "The old events are gone"
topics=$(tool topics --describe)
yearly=$(echo "$topics" | awk '/retention.ms=31536000000/ { print $2 }')
table=$(echo "$topics" | awk '/cleanup.policy=compact/ && !/retention.ms/ && $2 !~ /^__/ { print $2 }')

step "Wrong: mend only one of the two"
tool configs --alter --topic "$yearly" --delete-config retention.ms
fails "The old events are gone"

step "The cure"
follows_the_explanation
passes

step "Wrong: a retention that frees the disk today, and is too long"
tool configs --alter --topic "$yearly" --add-config retention.ms=$((20 * 86400000))
fails "Events will go after"

step "Wrong: let every topic delete"
tool configs --alter --topic "$table" --add-config cleanup.policy=delete
fails "Nothing that must be kept"
