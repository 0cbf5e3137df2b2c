# Three controllers, and four brokers on two racks.
#
#   from this machine         127.0.0.1:19091 to 19094
#   from another container    broker-1:29092 to broker-4:29092
#
# With --profile monitoring, Prometheus scrapes them all: http://127.0.0.1:9090
name: glassbroker-cluster

x-node: &node
  image: ${GLASS_IMAGE:-glassbroker}
  pull_policy: never
  stop_grace_period: 1m

x-node-settings: &node-settings
  KAFKA_CONTROLLER_QUORUM_VOTERS: 101@controller-1:9093,102@controller-2:9093,103@controller-3:9093
  KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
  KAFKA_LISTENER_SECURITY_PROTOCOL_MAP: DOCKER:PLAINTEXT,HOST:PLAINTEXT,CONTROLLER:PLAINTEXT
  # The controller creates topics and keeps the ISR, so it needs these two as well.
  KAFKA_DEFAULT_REPLICATION_FACTOR: 3
  KAFKA_MIN_INSYNC_REPLICAS: 2
  KAFKA_METRICS_ADDRESS: :9404 # not published: only other containers reach it
  TZ: ${TZ:-UTC}

x-controller-settings: &controller-settings
  <<: *node-settings
  KAFKA_PROCESS_ROLES: controller
  KAFKA_LISTENERS: CONTROLLER://:9093

x-broker: &broker
  <<: *node
  # This orders the stop too: a broker needs a controller to hand its partitions to.
  depends_on: [controller-1, controller-2, controller-3]

x-broker-settings: &broker-settings
  <<: *node-settings
  KAFKA_PROCESS_ROLES: broker
  KAFKA_LISTENERS: DOCKER://:29092,HOST://:9092
  KAFKA_INTER_BROKER_LISTENER_NAME: DOCKER

services:
  controller-1:
    <<: *node
    # One service builds the image for all.
    build:
      context: ../..
      dockerfile: docker/Dockerfile
    environment:
      <<: *controller-settings
      KAFKA_NODE_ID: 101
    volumes:
      - controller-1:/var/lib/kafka/data

  controller-2:
    <<: *node
    environment:
      <<: *controller-settings
      KAFKA_NODE_ID: 102
    volumes:
      - controller-2:/var/lib/kafka/data

  controller-3:
    <<: *node
    environment:
      <<: *controller-settings
      KAFKA_NODE_ID: 103
    volumes:
      - controller-3:/var/lib/kafka/data

  broker-1:
    <<: *broker
    ports:
      - 127.0.0.1:${CLUSTER_PORT_1:-19091}:9092
    environment:
      <<: *broker-settings
      KAFKA_NODE_ID: 1
      KAFKA_BROKER_RACK: rack-a
      KAFKA_ADVERTISED_LISTENERS: DOCKER://broker-1:29092,HOST://127.0.0.1:${CLUSTER_PORT_1:-19091}
    volumes:
      - broker-1:/var/lib/kafka/data

  broker-2:
    <<: *broker
    ports:
      - 127.0.0.1:${CLUSTER_PORT_2:-19092}:9092
    environment:
      <<: *broker-settings
      KAFKA_NODE_ID: 2
      KAFKA_BROKER_RACK: rack-a
      KAFKA_ADVERTISED_LISTENERS: DOCKER://broker-2:29092,HOST://127.0.0.1:${CLUSTER_PORT_2:-19092}
    volumes:
      - broker-2:/var/lib/kafka/data

  broker-3:
    <<: *broker
    ports:
      - 127.0.0.1:${CLUSTER_PORT_3:-19093}:9092
    environment:
      <<: *broker-settings
      KAFKA_NODE_ID: 3
      KAFKA_BROKER_RACK: rack-b
      KAFKA_ADVERTISED_LISTENERS: DOCKER://broker-3:29092,HOST://127.0.0.1:${CLUSTER_PORT_3:-19093}
    volumes:
      - broker-3:/var/lib/kafka/data

  broker-4:
    <<: *broker
    ports:
      - 127.0.0.1:${CLUSTER_PORT_4:-19094}:9092
    environment:
      <<: *broker-settings
      KAFKA_NODE_ID: 4
      KAFKA_BROKER_RACK: rack-b
      KAFKA_ADVERTISED_LISTENERS: DOCKER://broker-4:29092,HOST://127.0.0.1:${CLUSTER_PORT_4:-19094}
    volumes:
      - broker-4:/var/lib/kafka/data

  prometheus:
    profiles: [monitoring]
    image: ${PROMETHEUS_IMAGE:-prom/prometheus:v3.5.0}
    ports:
      - 127.0.0.1:${PROMETHEUS_PORT:-9090}:9090
    volumes:
      - ./prometheus.yml:/etc/prometheus/prometheus.yml:ro
      - ../../config/alerts.yml:/etc/prometheus/alerts.yml:ro
      - prometheus:/prometheus

volumes:
  prometheus:
  controller-1:
  controller-2:
  controller-3:
  broker-1:
  broker-2:
  broker-3:
  broker-4:
