# One broker on three networks, with a listener and a client on each. No port is
# published: none of the three addresses is meant for this machine.
#
#   client-1    192.168.100.10:9092
#   client-2    192.168.101.10:9093
#   client-3    192.168.102.10:9094
name: glassbroker-networks

x-client: &client
  image: ${GLASS_IMAGE:-glassbroker}
  pull_policy: never
  command: [sleep, infinity]
  init: true # sleep, as process 1, would ignore docker stop
  healthcheck:
    # The image's check looks for a broker, and up --wait in Compose 2.26 refuses a disabled one.
    test: [CMD, "true"]
  tmpfs: /var/lib/kafka/data # or each client would leave an empty volume behind
  depends_on:
    kafka:
      condition: service_healthy

services:
  kafka:
    image: ${GLASS_IMAGE:-glassbroker}
    pull_policy: never
    build:
      context: ../..
      dockerfile: docker/Dockerfile
    environment:
      # Each listener is bound to one address, which is also what it advertises.
      KAFKA_LISTENERS: >-
        NET1://${SUBNET_1:-192.168.100}.10:9092,
        NET2://${SUBNET_2:-192.168.101}.10:9093,
        NET3://${SUBNET_3:-192.168.102}.10:9094
      KAFKA_LISTENER_SECURITY_PROTOCOL_MAP: NET1:PLAINTEXT,NET2:PLAINTEXT,NET3:PLAINTEXT
      KAFKA_INTER_BROKER_LISTENER_NAME: NET1
      TZ: ${TZ:-UTC}
    networks:
      net-1:
        ipv4_address: ${SUBNET_1:-192.168.100}.10
      net-2:
        ipv4_address: ${SUBNET_2:-192.168.101}.10
      net-3:
        ipv4_address: ${SUBNET_3:-192.168.102}.10
    volumes:
      - kafka:/var/lib/kafka/data
    stop_grace_period: 1m

  client-1:
    <<: *client
    networks:
      net-1:
        ipv4_address: ${SUBNET_1:-192.168.100}.20

  client-2:
    <<: *client
    networks:
      net-2:
        ipv4_address: ${SUBNET_2:-192.168.101}.20

  client-3:
    <<: *client
    networks:
      net-3:
        ipv4_address: ${SUBNET_3:-192.168.102}.20

networks:
  net-1:
    ipam:
      config:
        - subnet: ${SUBNET_1:-192.168.100}.0/24
  net-2:
    ipam:
      config:
        - subnet: ${SUBNET_2:-192.168.101}.0/24
  net-3:
    ipam:
      config:
        - subnet: ${SUBNET_3:-192.168.102}.0/24

volumes:
  kafka:
