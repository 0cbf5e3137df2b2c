# In the manner of bitnami/kafka, which gives internal topics one replica.
services:
  kafka:
    image: glassbroker
    hostname: kafka
    environment:
      - KAFKA_KRAFT_CLUSTER_ID=Zk9pQ2xhc3Nicm9rZXIwMg
      - KAFKA_CFG_NODE_ID=0
      - KAFKA_CFG_PROCESS_ROLES=controller,broker
      - KAFKA_CFG_CONTROLLER_QUORUM_VOTERS=0@kafka:9093
      - KAFKA_CFG_CONTROLLER_LISTENER_NAMES=CONTROLLER
      - KAFKA_CFG_LISTENERS=PLAINTEXT://:9092,CONTROLLER://:9093
      - KAFKA_CFG_LISTENER_SECURITY_PROTOCOL_MAP=CONTROLLER:PLAINTEXT,PLAINTEXT:PLAINTEXT
      - KAFKA_CFG_GROUP_INITIAL_REBALANCE_DELAY_MS=0
      - ALLOW_PLAINTEXT_LISTENER=yes
    volumes:
      - data:/bitnami/kafka
    healthcheck:
      test: [CMD, /opt/bitnami/kafka/bin/kafka-topics.sh, --bootstrap-server, "kafka:9092", --list]

volumes:
  data:
