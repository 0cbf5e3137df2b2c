# In the manner of confluentinc/cp-kafka: no listeners, only advertised ones.
services:
  zookeeper:
    image: confluentinc/cp-zookeeper:7.6.0
  kafka:
    image: glassbroker
    environment:
      KAFKA_BROKER_ID: 2
      KAFKA_ZOOKEEPER_CONNECT: zookeeper:2181
      KAFKA_ADVERTISED_LISTENERS: PLAINTEXT://kafka:29092,PLAINTEXT_HOST://localhost:9092
      KAFKA_LISTENER_SECURITY_PROTOCOL_MAP: PLAINTEXT:PLAINTEXT,PLAINTEXT_HOST:PLAINTEXT
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: 1
      KAFKA_GROUP_INITIAL_REBALANCE_DELAY_MS: 0
      KAFKA_CONFLUENT_SUPPORT_METRICS_ENABLE: "false"
      KAFKA_JMX_PORT: 9101
    volumes:
      - data:/var/lib/kafka
    healthcheck:
      test: cub zk-ready zookeeper:2181 5 && cub kafka-ready -b kafka:29092 1 5 && /usr/bin/kafka-cluster cluster-id --bootstrap-server kafka:29092

volumes:
  data:
