"""Finding the header under a title. When in doubt, there is no title."""

import re
from collections import Counter

from riata.storage.readers.tolerant import is_number

_MAX_TITLE_ROWS = 20

Row = list[str]


def find_header(filled: dict[int, Row], delimiter: str) -> int:
    """The index of the header, given the first rows that are not blank, by their indexes."""
    if not filled:
        return 0
    indexes, rows = list(filled), list(filled.values())
    largest = _size(rows[0])
    for n, row in enumerate(rows[1 : _MAX_TITLE_ROWS + 1], 1):
        if len(row) <= largest or _size(row) <= largest:
            continue
        title, body = rows[:n], rows[n + 1 :]
        if _could_be_header(row, body):
            set_apart = indexes[n] - indexes[0] > n
            return indexes[n if _is_title(title, row, body, set_apart, delimiter) else 0]
        largest = _size(row)
    return indexes[0]


def _is_title(title: list[Row], header: Row, body: list[Row], apart: bool, delimiter: str) -> bool:
    """Being narrower than the table is not enough: a header can lack names, or a row be too long.

    `apart` says that a blank row comes between.
    """
    if not apart and not all(row[0] for row in title):
        return False  # captions over groups of columns
    names_numbers = _names_numbers(header, body)
    if all(sum(map(bool, row)) == 1 for row in title):
        first = title[0]
        # One word over `a;b;c` is more likely the name of a column of lists.
        unlike_a_name = " " in first[0].strip() or (
            len(first) == 1 and len(header) > 2 and delimiter in ",\t"
        )
        regular = len(body) > 1 and all(len(row) == len(header) for row in body)
        return apart or names_numbers or (unlike_a_name and regular)
    size = max(map(_size, title))
    if apart:
        return names_numbers or size == 1
    return names_numbers and (_size(title[0]) == 1 or size * 2 < _size(header))


def _size(row: Row) -> int:
    """How many cells hold something. A comma and a space is prose, not a new cell."""
    return max(1, sum(bool(cell) and not cell.startswith(" ") for cell in row))


def _could_be_header(row: Row, body: list[Row]) -> bool:
    """Mostly filled with words or years, and as wide as the rows below it."""
    if not body:
        return False
    usual_width = Counter(map(len, body)).most_common(1)[0][0]
    names = [cell for cell in row if cell]
    return (
        usual_width > 1
        and (len(row) >= usual_width or all(below[len(row) :] == [""] for below in body))
        and len(names) * 2 > max(sum(map(bool, below)) for below in body)
        and not is_number(names[0])
        and all(re.fullmatch(r"[12]\d{3}", name) for name in filter(is_number, names))
        and not any(mark in name for name in names for mark in '"{')
    )


def _names_numbers(header: Row, body: list[Row]) -> bool:
    """Whether some word in the row stands over a column of numbers or dates."""
    for index, name in enumerate(header):
        values = [row[index] for row in body if len(row) > index and row[index]]
        if name and not is_number(name) and sum(map(is_number, values)) > 0.8 * len(values):
            return True
    return False
