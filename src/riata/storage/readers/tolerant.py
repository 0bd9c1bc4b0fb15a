"""Delimited text through Python's `csv`, which defines what untidy rows mean."""

import csv
import io
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import NamedTuple

from riata.storage.readers.table import Oddity
from riata.storage.readers.text import MAX_ROW_BYTES

_STAND_IN = "\ud800"
"""For a delimiter of several characters, which `csv` cannot take. No decoded text holds it."""


class UnclearQuote(Exception):
    """The rows around a stray quote mark do not show where its cell ends."""

    def __init__(self, index: int) -> None:
        self.index = index


class Record(NamedTuple):
    cells: list[str]
    start: int
    end: int
    """The record is `lines[start:end]`."""
    oddity: Oddity | None


def split_lines(text: str) -> list[str]:
    """Unlike `str.splitlines`, this breaks only at LF, CRLF and CR, which it keeps."""
    return io.StringIO(text, newline="").readlines()


@dataclass(frozen=True)
class Dialect:
    delimiter: str
    quote: str
    trusted: bool = False
    """We wrote the text ourselves, so no quote mark in it is stray."""

    @cached_property
    def padding(self) -> str:
        return " \t".replace(self.delimiter, "")

    def is_blank(self, line: str) -> bool:
        """Only spaces, or only delimiters. A quoted empty cell makes a real row."""
        line = line.rstrip("\r\n")
        return not line.strip(self.padding) or not line.replace(self.delimiter, "")

    def records(
        self, lines: list[str], width: int | None, *, final: bool, overlong: bool = False
    ) -> Iterator[Record]:
        """Stops before a record that later lines may finish, unless these are `final`, or
        it is the first and already `overlong`.

        Stray quote marks are judged against `width`; without one they are all taken for text.
        """
        csv.field_size_limit(max(csv.field_size_limit(), MAX_ROW_BYTES))
        remaining = iter(lines)
        start = 0
        while start < len(lines):
            reader, base = self._reader(remaining), start
            try:
                for cells in reader:
                    end = base + reader.line_num
                    record = Record(cells or [""], start, end, None)
                    if len(self.delimiter) > 1:
                        cells[:] = [cell.replace(_STAND_IN, self.delimiter) for cell in cells]
                    if self.quote and self.quote in lines[start] and not self.trusted:
                        record = self._check_quotes(record, lines, width)
                    yield record
                    start = end
            except csv.Error:
                end = base + reader.line_num
                if end == len(lines) and not final and not (overlong and start == 0):
                    return
                yield self._with_open_quote(lines, start, end, width)
                start += 1
                remaining = map(lines.__getitem__, range(start, len(lines)))

    def _reader(self, lines: Iterator[str]) -> "csv.Reader":
        delimiter = self.delimiter
        if len(delimiter) > 1:
            lines, delimiter = (
                (line.replace(self.delimiter, _STAND_IN) for line in lines),
                _STAND_IN,
            )
        quoting = csv.QUOTE_MINIMAL if self.quote else csv.QUOTE_NONE
        return csv.reader(
            lines, delimiter=delimiter, quotechar=self.quote or None, quoting=quoting, strict=True
        )

    def _check_quotes(self, record: Record, lines: list[str], width: int | None) -> Record:
        """Look again at a record that `csv` took without complaint."""
        cells, start, end, _ = record
        if end - start > 1 and width and width > 1:
            rows = [self._split_alone(line) for line in lines[start:end]]
            if all(len(row) == width for row in rows):
                if len(cells) != width or _surely_rows(rows):
                    raise UnclearQuote(start)
                return record._replace(oddity=Oddity.ROWS_IN_CELL)
            if len(cells) > width:
                raise UnclearQuote(start)
        if self.quote not in "".join(cells) or self._tidy.fullmatch("".join(lines[start:end])):
            return record
        self._check_surplus(cells, start, width)
        return record._replace(oddity=Oddity.STRAY_QUOTE)

    def _with_open_quote(self, lines: list[str], start: int, end: int, width: int | None) -> Record:
        """A quote mark opens a cell and nothing closes it properly: it is text if the rows fit."""
        cells = self._split_alone(lines[start])
        if width:
            overrun = (lines[n] for n in range(start + 1, end) if not self.is_blank(lines[n]))
            if len(cells) < width or any(
                len(self._split_alone(line)) < width for line in islice(overrun, 1)
            ):
                raise UnclearQuote(start)
            self._check_surplus(cells, start, width)
            if len(cells) > width:
                # The last cell is kept as it was written, such as JSON that nobody quoted.
                line = lines[start].rstrip("\r\n")
                last = next(islice(self._field.finditer(line), width - 1, None))
                cells[width - 1 :] = line[last.start() :].split(self.delimiter)
        return Record(cells, start, start + 1, Oddity.STRAY_QUOTE)

    def _check_surplus(self, cells: list[str], index: int, width: int | None) -> None:
        """A quote mark before the last column may have been meant to hide surplus delimiters."""
        if width and any(cells[width:]) and self.quote in "".join(cells[: width - 1]):
            raise UnclearQuote(index)

    def _split_alone(self, line: str) -> list[str]:
        """The cells of one line, where a quote mark that does not wrap a cell is text."""
        if self.quote not in line:
            return line.rstrip("\r\n").split(self.delimiter)
        return [
            plain or quoted.replace(self.quote * 2, self.quote)
            for quoted, plain in self._field.findall(line.rstrip("\r\n") + self.delimiter)
        ]

    @cached_property
    def _field(self) -> re.Pattern[str]:
        d, q = re.escape(self.delimiter), re.escape(self.quote)
        return re.compile(rf"(?:{q}((?:[^{q}]++|{q}{q})*+){q}|(.*?)){d}")

    @cached_property
    def _tidy(self) -> re.Pattern[str]:
        """Matches where quote marks only open cells, given that `csv` saw them closed."""
        d, q = re.escape(self.delimiter), re.escape(self.quote)
        return re.compile(rf"(?:[^{q}]++|(?:\A|(?<={d})){q}(?:[^{q}]++|{q}{q})*+{q})*+")


def _surely_rows(rows: Sequence[Sequence[str]]) -> bool:
    """Whether lines that are each as wide as a row also have their digits in the same columns."""
    shapes = {tuple(cell[-1:].isdigit() for cell in row) for row in rows}
    return len(shapes) == 1 and any(shapes.pop()) and len(rows) * len(rows[0]) > 4
