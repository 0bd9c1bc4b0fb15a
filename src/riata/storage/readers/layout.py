"""Settling what the options leave open about delimited text, from its first rows."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice

from riata.errors import InputError
from riata.flows.reading import Reading
from riata.storage.readers.table import EmptyFile, Oddity, Scan
from riata.storage.readers.text import MAX_ROW_BYTES, Text, count_lines, last_line_end
from riata.storage.readers.tolerant import Dialect, Record, split_lines

_DELIMITERS = {",": "commas", "\t": "tabs", ";": "semicolons", "|": "pipes"}
_SAMPLE_BYTES = 64 << 10
_SAMPLE_ROWS = 100
_MAX_TITLE_ROWS = 20


@dataclass(frozen=True, slots=True)
class Layout:
    dialect: Dialect
    header: Sequence[str]
    """One cell for each column; all are empty if the file has no header."""
    spare_columns: int
    """How many of the last columns have neither a name nor, so far, a value."""
    trailing_delimiter: bool
    """Rows end with a delimiter that the header lacks."""
    first_byte: int
    first_line: int
    first_row: int
    """Where the data starts."""
    notes: Sequence[str]


@dataclass(frozen=True, slots=True)
class _Proposal:
    """The sample as one delimiter would have it."""

    dialect: Dialect
    records: list[Record]
    filled: list[int]
    """The indexes of the records that are not blank."""
    header: int

    @property
    def body(self) -> list[list[str]]:
        return [self.records[n].cells for n in self.filled if n > self.header]

    def merit(self) -> tuple[bool, bool, float, int, bool, int]:
        if self.header >= len(self.records):
            return (False, False, 0, 0, False, 0)
        header, body = self.records[self.header], self.body
        width = len(header.cells)
        if width == 1:
            return (False, False, 0, 0, False, 0)
        fitting = sum(len(row) == width or row[width:] == [""] for row in body)
        # `Price|EUR` over plain values is one column, as is `"a;b"`.
        splits = not body or any(len(row) > 1 for row in body) or self.dialect.delimiter == ","
        return (
            splits,
            header.oddity is not Oddity.STRAY_QUOTE,
            round(fitting / len(body), 1) if body else 1,
            -self.header,
            not any(cell.startswith(" ") for cell in header.cells),
            width,
        )


def settle(text: Text, reading: Reading, *, usual: str = ",", trusted: bool = False) -> Layout:
    """`usual` is the delimiter that the file's name leads one to expect."""
    lines, whole = _sample(text, (reading.header or 0) + _SAMPLE_ROWS)
    declared = (
        re.fullmatch(r'"?sep=(.)"?[\r\n]*', lines[0], re.I) if lines and not trusted else None
    )
    preamble = [lines.pop(0)] if declared else []
    given = usual if trusted else reading.delimiter or (declared and declared[1])
    sample = "".join(lines)
    delimiters = [given] if given else [usual, *(d for d in _DELIMITERS if d in sample)]
    proposals = [
        _propose(_dialect(delimiter, reading.quote, trusted), lines, reading.header, whole)
        for delimiter in dict.fromkeys(delimiters)
    ]
    best = max(proposals, key=_Proposal.merit) if len(proposals) > 1 else proposals[0]
    if best is not proposals[0] and not best.merit()[0]:
        best = proposals[0]
    if not best.filled and whole:
        raise EmptyFile(text.name)
    if best.header >= len(best.records):
        raise InputError(
            f"{text.name} has no row {best.header + 1} to take the column names from",
            hint="Check the `header` option.",
        )

    delimiter, notes = best.dialect.delimiter, []
    if delimiter != usual and not reading.delimiter:
        notes.append(f"fields are separated by {_DELIMITERS.get(delimiter, repr(delimiter))}")
    if reading.header == 0:
        width = reading.width or max(len(record.cells) for record in best.records)
        start = len("".join(preamble).encode())
        return Layout(best.dialect, [""] * width, 0, False, start, len(preamble) + 1, 1, notes)

    record, body = best.records[best.header], best.body
    width = reading.width or len(record.cells)
    header = (record.cells + [""] * width)[:width]
    spare = 0
    if reading.header is None:
        spare = _spare_columns(header, body)
        if best.header:
            above = "title" if best.filled and best.filled[0] < best.header else "blank rows"
            notes.append(f"the header is row {best.header + 1}; skipped the {above} above it")
    trailing = bool(body) and all(row[width:] == [""] for row in body)
    if spare or trailing:
        notes.append("ignored the empty field at the end of each row")
    preamble += lines[: record.end]
    start = len("".join(preamble).encode())
    return Layout(
        best.dialect, header, spare, trailing, start, len(preamble) + 1, best.header + 2, notes
    )


def _sample(text: Text, count: int) -> tuple[list[str], bool]:
    """At least `count` lines, unless they are huge, and whether that is the whole text."""
    data, whole = b"", True
    for chunk in text.chunks(Scan(), _SAMPLE_BYTES):
        data += chunk
        if len(data) > MAX_ROW_BYTES or (len(data) >= _SAMPLE_BYTES and count_lines(data) > count):
            data, whole = data[: last_line_end(data)], False
            break
    if not data and not whole:
        raise text.too_long(1)
    return split_lines(text.decode(data, 1)), whole


def _dialect(delimiter: str, quote: str, trusted: bool) -> Dialect:
    if len(quote) > 1 or (quote and quote in delimiter) or {"\r", "\n"} & set(delimiter + quote):
        raise InputError(
            f"cannot split fields at {delimiter!r} with {quote!r} as the quote mark",
            hint="The quote mark is one character that is not in the delimiter, "
            "and neither can be a line end.",
        )
    return Dialect(delimiter, quote, trusted)


def _propose(dialect: Dialect, lines: list[str], header: int | None, whole: bool) -> _Proposal:
    count = (header or 0) + _SAMPLE_ROWS
    records = list(islice(dialect.records(lines, None, final=whole), count))
    if len(records) < (header or 1):  # an open quote mark in the header
        records = list(islice(dialect.records(lines, None, final=True), count))
    if all(dialect.is_blank(lines[record.start]) for record in records):
        records = list(dialect.records(lines, None, final=True))
    filled = [n for n, record in enumerate(records) if not dialect.is_blank(lines[record.start])]
    if header:
        return _Proposal(dialect, records, filled, header - 1)
    if not filled:
        return _Proposal(dialect, records, filled, 0)
    rows = [records[n].cells for n in filled]
    return _Proposal(dialect, records, filled, filled[_title_rows(rows, filled, dialect)])


def _title_rows(rows: list[list[str]], numbers: list[int], dialect: Dialect) -> int:
    """How many of these rows are a title. When in doubt, none: the first row is the header."""
    sizes = [_size(row) for row in rows[: _MAX_TITLE_ROWS + 1]]
    if sizes[0] > 1 and sizes[0] == max(sizes):
        return 0
    for index in range(1, len(sizes)):
        header, body = rows[index], rows[index + 1 :]
        title_size = max(sizes[:index])
        if sizes[index] <= title_size or not _could_be_header(header, body):
            continue
        # A header with one name, over text, is likelier than a title over that text.
        set_apart = numbers[index] - numbers[0] > index
        if not set_apart and not all(row[0] for row in rows[:index]):
            break  # captions over groups of columns
        names_numbers = _names_numbers(header, body)
        one_cell = all(sum(map(bool, row)) == 1 for row in rows[:index])
        if one_cell:
            wordy = " " in "".join(rows[0]).strip() or (
                len(rows[0]) == 1 and len(header) > 2 and dialect.delimiter in ",\t"
            )
            regular = len(body) > 1 and all(len(row) == len(header) for row in body)
            if set_apart or names_numbers or (wordy and regular):
                return index
        elif (set_apart and (names_numbers or title_size == 1)) or (
            names_numbers and (sizes[0] == 1 or title_size * 2 < sizes[index])
        ):
            return index
        break
    return 0


def _size(row: list[str]) -> int:
    """How many cells hold something. A comma and a space is prose, not a new cell."""
    return max(1, sum(bool(cell) and not cell.startswith(" ") for cell in row))


def _could_be_header(row: list[str], body: list[list[str]]) -> bool:
    """Mostly filled with words, and as wide as the rows below it."""
    if not body:
        return False
    usual_width = Counter(map(len, body)).most_common(1)[0][0]
    names = [cell for cell in row if cell]
    numbers = [name for name in names if _is_number(name) and not re.fullmatch(r"[12]\d{3}", name)]
    return (
        (len(row) >= usual_width or all(below[len(row) :] == [""] for below in body))
        and usual_width > 1
        and len(names) * 2 > max(sum(map(bool, below)) for below in body)
        and not numbers
        and not _is_number(names[0])
        and not any(mark in name for name in names for mark in '"{')
    )


def _names_numbers(header: list[str], body: list[list[str]]) -> bool:
    """Whether some word in the row stands over a column of numbers or dates."""
    for index, name in enumerate(header):
        values = [row[index] for row in body if len(row) > index and row[index]]
        if name and not _is_number(name) and sum(map(_is_number, values)) > 0.8 * len(values):
            return True
    return False


def _is_number(cell: str) -> bool:
    return re.fullmatch(r"[-+($€£ ]*\d[-\d.,:/ T]*[%)Z€]?", cell) is not None


def _spare_columns(header: list[str], body: list[list[str]]) -> int:
    used = len(header)
    while used > 1 and not any(any(row[used - 1 :]) for row in (header, *body)):
        used -= 1
    return len(header) - used
