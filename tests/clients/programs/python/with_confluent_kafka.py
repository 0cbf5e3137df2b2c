"""The test program for confluent-kafka, which wraps librdkafka."""

import os
import sys
from typing import Any

from confluent_kafka import Consumer, KafkaError, KafkaException, Message, Producer
from confluent_kafka.admin import AdminClient
from confluent_kafka.cimpl import NewTopic

from contract import PARTITIONS, records, run, show, stopping, transact_input


def connection(brokers: str) -> dict[str, Any]:
    if "CLIENT_PASSWORD" not in os.environ:
        return {"bootstrap.servers": brokers}
    return {
        "bootstrap.servers": brokers,
        "security.protocol": "SASL_SSL",
        "ssl.ca.location": os.environ["CLIENT_AUTHORITY"],
        "sasl.mechanism": "SCRAM-SHA-512",
        "sasl.username": os.environ["CLIENT_USER"],
        "sasl.password": os.environ["CLIENT_PASSWORD"],
    }


def create(brokers: str, topic: str, replicas: str) -> None:
    admin = AdminClient(connection(brokers))
    admin.create_topics([NewTopic(topic, PARTITIONS, int(replicas))])[topic].result()


def produce(brokers: str, topic: str, codec: str) -> None:
    def delivered(error: KafkaError | None, _: Message) -> None:
        if error:
            raise KafkaException(error)

    producer = Producer({**connection(brokers), "compression.type": codec})
    for key, value in records():
        producer.produce(topic, key=key, value=value, on_delivery=delivered)
    producer.flush()


def consume(brokers: str, topic: str, group: str, isolation: str) -> None:
    consumer = Consumer(
        {**connection(brokers), "group.id": group, "auto.offset.reset": "earliest", "isolation.level": isolation}
    )
    consumer.subscribe([topic])
    while not stopping.is_set():
        message = consumer.poll(0.2)
        if message is None:
            continue
        if message.error():
            print(message.error(), file=sys.stderr)
        else:
            show(message.partition(), message.offset(), message.key(), message.value())
    consumer.close()


def transact(brokers: str, topic: str, transactional_id: str) -> None:
    producer = Producer({**connection(brokers), "transactional.id": transactional_id})
    producer.init_transactions()
    transact_input(
        producer.begin_transaction,
        producer.commit_transaction,
        producer.abort_transaction,
        lambda key, value: producer.produce(topic, key=key, value=value),
    )


def copy(brokers: str, topic: str, group: str, to: str) -> None:
    producer = Producer({**connection(brokers), "transactional.id": group})
    producer.init_transactions()
    consumer = Consumer(
        {**connection(brokers), "group.id": group, "auto.offset.reset": "earliest", "enable.auto.commit": False}
    )
    consumer.subscribe([topic])
    while not stopping.is_set():
        messages = consumer.consume(20, 0.2)
        if not messages:
            continue
        producer.begin_transaction()
        for message in messages:
            if message.error():
                raise KafkaException(message.error())
            producer.produce(to, key=message.key(), value=message.value())
        positions = consumer.position(consumer.assignment())
        producer.send_offsets_to_transaction(positions, consumer.consumer_group_metadata())
        producer.commit_transaction()
    consumer.close()


run(create, produce, consume, transact, copy)
