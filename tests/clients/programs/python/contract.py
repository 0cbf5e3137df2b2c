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


def transact_input(
    begin: Callable[[], object],
    commit: Callable[[], object],
    abort: Callable[[], object],
    send: Callable[[bytes, bytes], object],
) -> None:
    steps = {b"begin": begin, b"commit": commit, b"abort": abort}
    for key, value in records():
        if value:
            send(key, value)
        else:
            steps[key]()
            print(key.decode(), flush=True)


def show(partition: int | None, offset: int | None, key: bytes | None, value: bytes | None) -> None:
    print(partition, offset, (key or b"").decode(), (value or b"").decode(), flush=True)


def run(*verbs: Callable[..., None]) -> None:
    signal.signal(signal.SIGTERM, lambda *_: stopping.set())
    {verb.__name__: verb for verb in verbs}[sys.argv[1]](*sys.argv[2:])
