# Three ZooKeeper servers and three brokers, as clusters were run before Kafka 4.
#
#   from this machine         127.0.0.1:29091 to 29093, and zookeeper-1 on 127.0.0.1:2181
#   from another container    broker-1:29092 to broker-3:29092
name: glassbroker-zookeeper

x-zookeeper: &zookeeper
  image: ${ZOOKEEPER_IMAGE:-zookeeper:3.9.5}
  tmpfs: /logs # or each server would leave an anonymous volume behind
  healthcheck:
    # A server names its mode only while it is part of a majority.
    test: [CMD, bash, -c, 'exec 3<>/dev/tcp/127.0.0.1/2181 && echo srvr >&3 && grep -E "^Mode: (leader|follower)" <&3']
    interval: 5s
    timeout: 10s
    start_period: 2m

x-zookeeper-settings: &zookeeper-settings
  # Followers join the leader on 2888, elections use 3888, and clients 2181.
  ZOO_SERVERS: >-
    server.1=zookeeper-1:2888:3888;2181
    server.2=zookeeper-2:2888:3888;2181
    server.3=zookeeper-3:2888:3888;2181
  ZOO_INIT_LIMIT: 10
  ZOO_SYNC_LIMIT: 5
  ZOO_ADMINSERVER_ENABLED: "false"
  TZ: ${TZ:-UTC}

x-broker: &broker
  image: ${GLASS_IMAGE:-glassbroker}
  pull_policy: never
  stop_grace_period: 1m
  depends_on:
    zookeeper-1:
      condition: service_healthy
    zookeeper-2:
      condition: service_healthy
    zookeeper-3:
      condition: service_healthy

x-broker-settings: &broker-settings
  KAFKA_ZOOKEEPER_CONNECT: zookeeper-1:2181,zookeeper-2:2181,zookeeper-3:2181
  KAFKA_LISTENERS: DOCKER://:29092,HOST://:9092
  KAFKA_LISTENER_SECURITY_PROTOCOL_MAP: DOCKER:PLAINTEXT,HOST:PLAINTEXT
  KAFKA_INTER_BROKER_LISTENER_NAME: DOCKER
  KAFKA_DEFAULT_REPLICATION_FACTOR: 3
  KAFKA_MIN_INSYNC_REPLICAS: 2
  TZ: ${TZ:-UTC}

services:
  zookeeper-1:
    <<: *zookeeper
    ports:
      - 127.0.0.1:${ZOOKEEPER_PORT:-2181}:2181
    environment:
      <<: *zookeeper-settings
      ZOO_MY_ID: 1
    volumes:
      - zookeeper-1:/data
      - zookeeper-1-log:/datalog

  zookeeper-2:
    <<: *zookeeper
    environment:
      <<: *zookeeper-settings
      ZOO_MY_ID: 2
    volumes:
      - zookeeper-2:/data
      - zookeeper-2-log:/datalog

  zookeeper-3:
    <<: *zookeeper
    environment:
      <<: *zookeeper-settings
      ZOO_MY_ID: 3
    volumes:
      - zookeeper-3:/data
      - zookeeper-3-log:/datalog

  broker-1:
    <<: *broker
    # One service builds the image for all.
    build:
      context: ../..
      dockerfile: docker/Dockerfile
    ports:
      - 127.0.0.1:${ZK_BROKER_PORT_1:-29091}:9092
    environment:
      <<: *broker-settings
      KAFKA_BROKER_ID: 1
      KAFKA_ADVERTISED_LISTENERS: DOCKER://broker-1:29092,HOST://127.0.0.1:${ZK_BROKER_PORT_1:-29091}
    volumes:
      - broker-1:/var/lib/kafka/data

  broker-2:
    <<: *broker
    ports:
      - 127.0.0.1:${ZK_BROKER_PORT_2:-29092}:9092
    environment:
      <<: *broker-settings
      KAFKA_BROKER_ID: 2
      KAFKA_ADVERTISED_LISTENERS: DOCKER://broker-2:29092,HOST://127.0.0.1:${ZK_BROKER_PORT_2:-29092}
    volumes:
      - broker-2:/var/lib/kafka/data

  broker-3:
    <<: *broker
    ports:
      - 127.0.0.1:${ZK_BROKER_PORT_3:-29093}:9092
    environment:
      <<: *broker-settings
      KAFKA_BROKER_ID: 3
      KAFKA_ADVERTISED_LISTENERS: DOCKER://broker-3:29092,HOST://127.0.0.1:${ZK_BROKER_PORT_3:-29093}
    volumes:
      - broker-3:/var/lib/kafka/data

volumes:
  zookeeper-1:
  zookeeper-1-log:
  zookeeper-2:
  zookeeper-2-log:
  zookeeper-3:
  zookeeper-3-log:
  broker-1:
  broker-2:
  broker-3:
