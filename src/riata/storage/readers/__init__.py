"""Reading files and frames as tables. `docs/reading.md` states the rules."""

from collections.abc import Callable
from pathlib import Path

from riata.flows.reading import Reading
from riata.storage.locations import find_files
from riata.storage.readers.formats import open_tables
from riata.storage.readers.reader import Reader
from riata.storage.readers.typed import frame_table

__all__ = ["Reader", "open_files", "open_frame"]


def open_files(location: str, reading: Reading, scratch: Callable[[], Path]) -> Reader:
    """Read a file, a folder, a glob or standard input (`-`) as one table.

    `scratch` gives a temporary folder, which the caller removes once the reader is closed.
    """
    return Reader(*open_tables(find_files(location, scratch), reading, scratch))


def open_frame(table: object) -> Reader:
    """Read a Polars, pandas or Arrow table."""
    return Reader([frame_table(table)], [])
