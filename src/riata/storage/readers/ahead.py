"""Overlapping the reading of one block with the parsing of another."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

T = TypeVar("T")


def read_ahead(items: Iterator[T]) -> Iterator[T]:
    """The same items, each made in a thread while the one before it is in use.

    The thread never waits for its consumer, so a scan that is abandoned leaves nothing running.
    """
    pool = ThreadPoolExecutor(1, thread_name_prefix="riata-read")
    try:
        coming = pool.submit(next, items, None)
        while (item := coming.result()) is not None:
            coming = pool.submit(next, items, None)
            yield item
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
