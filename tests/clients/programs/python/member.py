"""A member of a group that says what it owns. tests/clients/diary_test.go describes its arguments and its lines."""

import os
import sys
from collections.abc import Callable

from confluent_kafka import Consumer, TopicPartition

brokers, topic, group, name, *settings = sys.argv[1:]


def say(event: str) -> None:
    os.write(sys.stdout.fileno(), f"{name} {event}\n".encode())


def listener(verb: str) -> Callable[[Consumer, list[TopicPartition]], None]:
    def report(_: Consumer, partitions: list[TopicPartition]) -> None:
        for partition in partitions:
            say(f"{verb} {partition.topic}-{partition.partition}")

    return report


consumer = Consumer(
    # By default a background thread may commit a record as soon as poll has returned it.
    {"bootstrap.servers": brokers, "group.id": group, "client.id": name, "enable.auto.offset.store": False}
    | dict(setting.split("=") for setting in settings)
)
consumer.subscribe([topic], on_assign=listener("assigned"), on_revoke=listener("revoked"), on_lost=listener("lost"))
while True:
    message = consumer.poll(0.2)
    if message is None:
        continue
    if message.error():
        print(message.error(), file=sys.stderr)
    else:
        say(f"processed {message.topic()}-{message.partition()} {(message.value() or b'').decode()}")
        consumer.store_offsets(message)
