"""What each format provides, and what it reports to while it reads."""

import threading
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from enum import Enum
from pathlib import PurePath

import polars as pl

from riata.errors import InputError
from riata.kernel.naming import header_names
from riata.kernel.source import SourceColumn


class EmptyFile(InputError):
    """An error for a lone file, but usual among the parts of a folder."""

    def __init__(self, name: str) -> None:
        super().__init__(f"{name} is empty", hint="Check that it was written in full.")


class Oddity(Enum):
    """What can be untidy in a row that is read all the same."""

    BLANK = "skipped {count} blank {rows}"
    SHORT = "found too few fields in {count} {rows}, and left the rest missing"
    LONG = "found too many fields in {count} {rows}, and kept the surplus in the last column"
    STRAY_QUOTE = "kept a stray quote mark as text in {count} {rows}"
    ROWS_IN_CELL = "found lines that look like rows inside a quoted cell in {count} {rows}"


class Scan:
    """One pass over a source: how far it has come, and what it has met."""

    def __init__(self, closed: threading.Event | None = None, *, bulk: bool = False) -> None:
        self.bulk = bulk
        """There is enough to read to repay the import of numpy."""
        self.rows = 0
        self.finished_size = 0
        """The size of the tables before the current one."""
        self.offset = 0
        """How much of the current table's size has been read."""
        self._closed = closed
        self._oddities: dict[Oddity, tuple[int, str, int]] = {}

    def reach(self, offset: int) -> None:
        self.give_way()
        self.offset = offset

    def give_way(self) -> None:
        """Fail if the reader was closed. Merely ending would pass for the end of the data."""
        if self._closed and self._closed.is_set():
            raise InputError("reading was stopped")

    def met(self, oddity: Oddity, file: str, line: int, count: int = 1) -> None:
        earlier, file, line = self._oddities.get(oddity, (0, file, line))
        self._oddities[oddity] = (earlier + count, file, line)

    def notes(self, *, name_files: bool) -> list[str]:
        notes = []
        for oddity in Oddity:
            if oddity in self._oddities:
                count, file, line = self._oddities[oddity]
                what = oddity.value.format(count=f"{count:,}", rows="rows" if count > 1 else "row")
                where = f"line {line}" + (f" of {PurePath(file).name}" if name_files else "")
                notes.append(f"{what} ({'first at ' if count > 1 else ''}{where})")
        return notes


class Table(ABC):
    """One file, sheet or frame."""

    name: str
    size: int
    columns: list[SourceColumn]
    is_file = True
    notes: Sequence[str] = ()
    """What was settled on opening, where that is not the plain default."""

    @abstractmethod
    def batches(self, wanted: Sequence[int], scan: Scan) -> Iterator[pl.DataFrame]:
        """Frames with SOURCE_ROW and at least the wanted columns, named by position.

        Raises Replan on meeting a column that is not among `columns`.
        """

    def survey(self, scan: Scan) -> None:  # noqa: B027
        """Make `columns` complete, if it was drawn from a sample."""


def column_names(cells: Sequence[str | None]) -> list[str]:
    """Dataprep splits `column1` into fields, so an unnamed first field is `column2`."""
    return header_names(cells, (f"column{n + 2}" for n in range(len(cells))))


def listed(names: Sequence[str], limit: int = 5) -> str:
    more = f" and {len(names) - limit:,} more" if len(names) > limit else ""
    return ", ".join(names[:limit]) + more
