#!/bin/sh
# Makes the image's user, and the folders and scripts that people know from other
# Kafka images.
set -eu

useradd --non-unique --uid 1000 --user-group --home-dir /var/lib/kafka --shell /bin/bash kafka

# A new named volume takes its owner and mode from the folder that it covers, and
# would be root's if there were none. The mode is for docker run --user. These
# are the places of internal/container/data.go.
install -d -o kafka -g 0 -m 1777 /var/log/kafka /var/lib/kafka /var/lib/kafka/data \
  /bitnami /bitnami/kafka /bitnami/kafka/data /kafka /tmp/kafka-logs /tmp/kraft-combined-logs

mkdir -p /opt/kafka /opt/bitnami/kafka
ln -s /usr/local/bin /opt/kafka/bin
ln -s /usr/local/bin /opt/bitnami/kafka/bin
install -m 755 "$(dirname "$0")/entrypoint.sh" /entrypoint.sh

# script PATH LINE
script() {
  mkdir -p "$(dirname "$1")"
  printf '#!/bin/sh\n%s\n' "$2" >"$1"
  chmod 755 "$1"
}

script /usr/bin/cub 'exec glass cub "$@"'
for starter in /etc/kafka/docker/run /etc/confluent/docker/run /etc/confluent/docker/launch \
  /opt/bitnami/scripts/kafka/run.sh /usr/bin/start-kafka.sh; do
  script "$starter" 'exec glass server-start "$@"'
done

# Testcontainers and Confluent's tutorials read, edit or run these before they
# start the broker, which needs nothing from them.
for step in bash-config configure ensure; do
  script "/etc/confluent/docker/$step" ''
done
chown kafka /etc/confluent/docker /etc/confluent/docker/configure /etc/confluent/docker/ensure
