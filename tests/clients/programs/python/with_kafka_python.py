"""The test program for kafka-python."""

from kafka import KafkaAdminClient, KafkaConsumer, KafkaProducer, OffsetAndMetadata
from kafka.admin import NewTopic

from contract import PARTITIONS, records, run, show, stopping, transact_input


def create(brokers: str, topic: str, replicas: str) -> None:
    admin = KafkaAdminClient(bootstrap_servers=brokers.split(","))
    admin.create_topics([NewTopic(topic, PARTITIONS, int(replicas))])
    admin.close()


def produce(brokers: str, topic: str, codec: str) -> None:
    producer = KafkaProducer(bootstrap_servers=brokers.split(","), compression_type=None if codec == "none" else codec)
    sent = [producer.send(topic, key=key, value=value) for key, value in records()]
    for future in sent:
        future.get()
    producer.close()


def consume(brokers: str, topic: str, group: str, isolation: str) -> None:
    consumer = KafkaConsumer(
        topic,
        bootstrap_servers=brokers.split(","),
        group_id=group,
        auto_offset_reset="earliest",
        isolation_level=isolation,
    )
    while not stopping.is_set():
        for messages in consumer.poll(timeout_ms=1000).values():
            for message in messages:
                show(message.partition, message.offset, message.key, message.value)
    consumer.close()


def transact(brokers: str, topic: str, transactional_id: str) -> None:
    producer = KafkaProducer(bootstrap_servers=brokers.split(","), transactional_id=transactional_id)
    producer.init_transactions()
    transact_input(
        producer.begin_transaction,
        producer.commit_transaction,
        producer.abort_transaction,
        lambda key, value: producer.send(topic, key=key, value=value),
    )


def copy(brokers: str, topic: str, group: str, to: str) -> None:
    producer = KafkaProducer(bootstrap_servers=brokers.split(","), transactional_id=group)
    producer.init_transactions()
    consumer = KafkaConsumer(
        topic,
        bootstrap_servers=brokers.split(","),
        group_id=group,
        auto_offset_reset="earliest",
        isolation_level="read_committed",
        enable_auto_commit=False,
    )
    while not stopping.is_set():
        for partition, messages in consumer.poll(timeout_ms=1000).items():
            producer.begin_transaction()
            for message in messages:
                producer.send(to, key=message.key, value=message.value)
            position = OffsetAndMetadata(messages[-1].offset + 1, "", -1)
            producer.send_offsets_to_transaction({partition: position}, consumer.group_metadata())
            producer.commit_transaction()
    consumer.close()


run(create, produce, consume, transact, copy)
