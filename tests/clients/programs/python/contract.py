"""What the two Python programs share. Their arguments are described in tests/clients."""

import signal
import sys
import threading
from collections.abc import Callable, Iterator

PARTITIONS = 3

stopping = threading.Event()


def records() -> Iterator[tuple[bytes, bytes]]:
    for line in sys.stdin.buffer:
        key, _, value = line.rstrip(b"\n").partition(b" ")
        yield key, value


def show(partition: int | None, offset: int | None, key: bytes | None, value: bytes | None) -> None:
    print(partition, offset, (key or b"").decode(), (value or b"").decode(), flush=True)


def run(*verbs: Callable[..., None]) -> None:
    signal.signal(signal.SIGTERM, lambda *_: stopping.set())
    {verb.__name__: verb for verb in verbs}[sys.argv[1]](*sys.argv[2:])
