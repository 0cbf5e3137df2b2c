# One broker with two listeners, because no one address leads to it from both sides.
#
#   from this machine         127.0.0.1:9092
#   from another container    kafka:29092, on the network kafka-net
name: glassbroker-single

services:
  kafka:
    image: ${GLASS_IMAGE:-glassbroker}
    pull_policy: never
    build:
      context: ../..
      dockerfile: docker/Dockerfile
    container_name: ${SINGLE_CONTAINER:-kafka}
    ports:
      - 127.0.0.1:${SINGLE_PORT:-9092}:9092
    environment:
      # Where to bind. No host means every interface of the container.
      KAFKA_LISTENERS: DOCKER://:29092,HOST://:9092
      # What a client is told to dial next, chosen by the listener that it came
      # through. Not localhost, which a client may take for ::1.
      KAFKA_ADVERTISED_LISTENERS: DOCKER://kafka:29092,HOST://127.0.0.1:${SINGLE_PORT:-9092}
      KAFKA_LISTENER_SECURITY_PROTOCOL_MAP: DOCKER:PLAINTEXT,HOST:PLAINTEXT
      KAFKA_INTER_BROKER_LISTENER_NAME: DOCKER
      TZ: ${TZ:-UTC}
    volumes:
      - kafka:/var/lib/kafka/data
    stop_grace_period: 1m

networks:
  default:
    name: ${SINGLE_NETWORK:-kafka-net}

volumes:
  kafka:
