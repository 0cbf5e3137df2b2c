# In the manner of apache/kafka: settings in a mounted file, and variables on top.
services:
  kafka:
    image: glassbroker
    hostname: kafka
    environment:
      CLUSTER_ID: Zk9pQ2xhc3Nicm9rZXIwMQ
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_MIN_ISR: 1
      KAFKA_SHARE_COORDINATOR_STATE_TOPIC_REPLICATION_FACTOR: 1
    volumes:
      - ./apache:/mnt/shared/config:ro
      - data:/tmp/kraft-combined-logs
    healthcheck:
      test: /opt/kafka/bin/kafka-broker-api-versions.sh --bootstrap-server localhost:9092

volumes:
  data:
