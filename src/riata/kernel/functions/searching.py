"""Looking for text in text."""

from typing import Literal

import polars as pl

from riata.errors import RecipeError
from riata.kernel.column import Column, Result
from riata.kernel.distinct import per_distinct
from riata.kernel.functions.registry import Example, function
from riata.kernel.functions.text import position
from riata.kernel.kinds import Boolean, Integer, Match, Search, Text, Value
from riata.kernel.lists import every_other
from riata.kernel.matching import Matcher, MatchNode, fold_case
from riata.wrangle.tree import String


@function(
    Example("STARTSWITH(s, 'over', true)", ("Overture", True), ("hover", False), ("", "")),
)
def starts_with(text: Value, pattern: Search, ignore_case: bool = False) -> Boolean:
    """Whether the text begins with a match."""
    if plain := _as_plain_text(text, pattern, ignore_case):
        return plain[0].str.starts_with(plain[1])
    return _matcher(pattern, ignore_case).at_start().contains(text.present_text())


@function(Example("ENDSWITH(s, '.tsv')", ("ledger.tsv", True), ("ledger_tsv", False), ("", "")))
def ends_with(text: Value, pattern: Search, ignore_case: bool = False) -> Boolean:
    """Whether the text ends with a match."""
    if plain := _as_plain_text(text, pattern, ignore_case):
        return plain[0].str.ends_with(plain[1])
    return _matcher(pattern, ignore_case).at_end().contains(text.present_text())


@function(
    Example("FIND(s, 'rope', true, 2)", ("Rope and ROPE", 9), ("twine", ""), ("", "")),
    assumed="Case counts and the search begins at 0, unless the call says otherwise.",
)
def find(
    text: Value,
    pattern: Search,
    ignore_case: bool = False,
    start: Integer | None = None,
) -> Integer:
    """The position of the first match at or after `start`, or null. The first character is 0."""
    if start is None:
        return _nth(text, pattern, pl.lit(0), ignore_case)
    rest = _part(text, text.text().str.slice(position(start)))
    return start + _nth(rest, pattern, pl.lit(0), ignore_case)


@function(
    Example("RIGHTFIND(s, '/')", ("a/b/c", 3), ("abc", ""), ("", "")),
    assumed="Case counts and nothing is skipped, unless the call says otherwise.",
)
def right_find(
    text: Value, pattern: Search, ignore_case: bool = False, skip: Integer | None = None
) -> Integer:
    """The position of the last match, or null. `skip` characters at the end are not searched."""
    if skip is not None:
        length = text.text().str.len_chars().cast(pl.Int64)
        text = _part(text, text.text().str.head((length - position(skip)).clip(0)))
    if plain := _as_plain_text(text, pattern, ignore_case):
        # Backwards, since the last occurrence of plain text may overlap the one before it.
        cells, wanted = map(_backwards, plain)
        return cells.str.splitn(wanted, 2).struct.field("field_1").str.len_chars()
    return _nth(text, pattern, pl.lit(-1), ignore_case)


@function(
    Example("FINDNTH(s, ',', 2, right)", ("red,tan,sky,ink", 7), ("a,b", ""), ("", "")),
    assumed="Matches do not overlap, and the last argument ignores case when it is true.",
)
def find_nth(
    text: Value,
    pattern: Search,
    n: Value,
    direction: Literal["left", "right"] = "left",
    ignore_case: bool = False,
) -> Integer:
    """The position of the n-th match from one end, or null. Positions count from the left."""
    if isinstance(n.constant, int) and n.constant < 1:
        raise RecipeError("FINDNTH counts matches from 1", hint="Give 1 for the first match.")
    index = position(n.integer().clip(0) - 1)
    return _nth(text, pattern, index if direction == "left" else -1 - index, ignore_case)


@function(
    Example("SUBSTITUTE(s, `{digit}+`, 'N')", ("k9 or 404", "kN or N"), ("no", "no"), ("", "")),
    assumed="`before` and `after` must touch the match, and are kept. "
    "If the pattern has groups, `$1` in a quoted replacement is the first of them.",
)
def substitute(
    text: Text,
    pattern: Search,
    new: Value,
    ignore_case: bool = False,
    before: Match | None = None,
    after: Match | None = None,
) -> Text:
    """The text with every match replaced. `before` and `after` say what must surround a match."""
    before, after = (None if _is_empty(bound) else bound for bound in (before, after))
    if isinstance(pattern, Column):
        if before or after:
            raise RecipeError(
                "SUBSTITUTE takes `before` and `after` only with a constant pattern",
                hint="Merge them into the text to look for, and into its replacement.",
            )
        return _substitute_plain(text, pattern.text(), new.text(), ignore_case)
    if _is_empty(pattern):
        return text
    matcher = Matcher.of(pattern, start=before, end=after, ignore_case=ignore_case)
    if isinstance(new.constant, str):
        changed = matcher.replace(text, new.constant, every=True, groups=bool(matcher.own_groups))
    else:
        changed = every_other(matcher.pieces(text)).list.join(new.text())
    if new.constant == "" or matcher.body.literal:
        return changed
    return pl.when(text == "").then(text).otherwise(changed)


def _substitute_plain(text: pl.Expr, old: pl.Expr, new: pl.Expr, ignore_case: bool) -> pl.Expr:
    gaps = text.str.split(old)
    if ignore_case:
        # Polars could do this with a regex for each row, but compiling those takes far longer.
        folded = fold_case(text), fold_case(old)
        found = pl.when(folded[0].str.contains(folded[1], literal=True) & (old != "")).then(text)
        gaps = per_distinct(_gaps, found, *folded, dtype=pl.List(pl.String)).fill_null(gaps)
    changed = gaps.list.join(new, ignore_nulls=False)
    return pl.when(old == "").then(text).when(old.is_not_null()).then(changed)


def _gaps(text: str, folded: str, old: str) -> list[str]:
    """The text, cut where its folded form holds `old`."""
    gaps, start = [], 0
    for gap in folded.split(old):
        gaps.append(text[start : start + len(gap)])
        start += len(gap) + len(old)
    return gaps


def _nth(text: Column, pattern: MatchNode | Column, index: pl.Expr, ignore_case: bool) -> pl.Expr:
    """Where a match starts. An index of 0 is the first match, and -1 the last."""
    bind = text.table.bind
    if plain := _as_plain_text(text, pattern, ignore_case):
        pieces, glue, stride = bind(plain[0].str.split(plain[1])), plain[1], 1
    else:
        pieces = bind(_matcher(pattern, ignore_case).pieces(text.present_text()))
        glue, stride = pl.lit(""), 2
    matches = (pieces.list.len().cast(pl.Int64) - 1) // stride
    index = bind(pl.when(index < 0).then(matches + index).otherwise(index))
    lead = pieces.list.head((index * stride + 1).clip(0).fill_null(0)).list.join(glue)
    return pl.when(index.is_between(0, matches - 1)).then(lead.str.len_chars())


def _as_plain_text(
    text: Column, pattern: MatchNode | Column, ignore_case: bool
) -> tuple[pl.Expr, pl.Expr] | None:
    """The cells and what to look for, or None if that takes a regex."""
    if isinstance(pattern, String):
        wanted = pl.lit(pattern.value or None, pl.String)
    elif isinstance(pattern, Column):
        wanted = pattern.present_text()
    else:
        return None
    cells = text.present_text()
    if ignore_case:
        return text.table.bind(fold_case(cells)), text.table.bind(fold_case(wanted))
    return cells, wanted


def _matcher(pattern: MatchNode | Column, ignore_case: bool) -> Matcher:
    assert not isinstance(pattern, Column)
    return Matcher.of(pattern, ignore_case=ignore_case)


def _part(text: Column, cells: pl.Expr) -> Column:
    return text.table.column(Result(cells))


def _backwards(text: pl.Expr) -> pl.Expr:
    """By code point. Polars' own reversal keeps an accent after its letter, and LF after CR."""
    return (
        pl.when(text.str.contains(r"[^ -~]"))
        .then(text.str.split("").list.reverse().list.join(""))
        .otherwise(text.str.reverse())
    )


def _is_empty(pattern: MatchNode | None) -> bool:
    return isinstance(pattern, String) and not pattern.value
