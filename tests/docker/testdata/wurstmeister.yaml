# In the manner of wurstmeister/kafka: no id, no listeners, and topics to create.
services:
  zookeeper:
    image: wurstmeister/zookeeper
  kafka:
    image: glassbroker
    environment:
      KAFKA_ADVERTISED_HOST_NAME: kafka
      KAFKA_ZOOKEEPER_CONNECT: zookeeper:2181
      KAFKA_CREATE_TOPICS: orders:3:1,prices:1:1:compact
      KAFKA_GROUP_INITIAL_REBALANCE_DELAY_MS: 0
    volumes:
      - data:/kafka
    healthcheck:
      test: nc -z kafka 9092

volumes:
  data:
