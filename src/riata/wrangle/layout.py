"""Breaks text into lines at the places that the printer allows."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

WIDTH = 100
_INDENT = " " * 4
# Further right than this, more lines only make a formula harder to read.
_DEEPEST_INDENT = 60


@dataclass(frozen=True, slots=True)
class Block:
    """Text that is either one line, or its first part with the others indented below it."""

    line: str
    parts: tuple[Text, ...]
    closed: bool = False  # the last part is a bracket, which lines up with the first
    fill_gap: str | None = None  # if given, parts share lines, with this between them
    always_broken: bool = False


Text = str | Block


def flat(text: Text) -> str:
    return text if isinstance(text, str) else text.line


def surround(before: str, text: Text, after: str = "") -> Text:
    if isinstance(text, str):
        return before + text + after
    if not (before or after):
        return text
    first, *middle, last = text.parts
    parts = (surround(before, first), *middle, surround("", last, after))
    return replace(text, line=before + text.line + after, parts=parts)


def listing(opening: str, items: Sequence[Text], gap: str, closing: str, *, fill: bool) -> Block:
    """Items with commas between them. With `fill`, a broken list has many to a line."""
    parts = [*(surround("", item, ",") for item in items[:-1]), *items[-1:]]
    return Block(
        line=opening + gap.join(map(flat, parts)) + closing,
        parts=(opening.rstrip(), *parts, *([closing] if closing else [])),
        closed=bool(closing),
        fill_gap=gap if fill else None,
    )


def lines(text: Text, indent: str = "") -> Iterator[str]:
    if isinstance(text, str) or len(indent) > _DEEPEST_INDENT or fits(text, len(indent)):
        yield indent + flat(text)
        return
    first, *rest = text.parts
    closing = rest.pop() if text.closed else None
    yield from lines(first, indent)
    inner = indent + _INDENT
    for part in rest if text.fill_gap is None else _filled(rest, text.fill_gap, len(inner)):
        yield from lines(part, inner)
    if closing:
        yield from lines(closing, indent)


def fits(text: Text, column: int) -> bool:
    broken = isinstance(text, Block) and text.always_broken
    return not broken and column + len(flat(text)) <= WIDTH


def _filled(parts: Sequence[Text], gap: str, column: int) -> Iterator[str]:
    line = ""
    for part in map(flat, parts):
        if line and not fits(line + gap + part, column):
            yield line
            line = ""
        line = line + gap + part if line else part
    yield line
