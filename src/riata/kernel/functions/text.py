"""Cleaning, cutting and building text."""

from typing import Literal

import polars as pl

from riata.kernel.column import Result, Spelling
from riata.kernel.formulas import Scope
from riata.kernel.functions.registry import Example, function
from riata.kernel.kinds import Integer, Text, Value
from riata.kernel.limits import within_limit

_CONTROLS = "".join(map(chr, [*range(0x20), *range(0x7F, 0xA0)]))
_SPACES = "\xa0\u1680\u2028\u2029\u202f\u205f\u3000" + "".join(map(chr, range(0x2000, 0x200B)))
_ZERO_WIDTH = "\u180e\u200b\u200e\u200f\u2060\ufeff"
_LONGEST = 2**31
_NEGATIVE_COUNT = "Shorter text is returned whole, and a negative count gives null."


@function(Example("UPPER(s)", ("Crème 4u", "CRÈME 4U"), ("", "")))
def upper(text: Text) -> Text:
    """The text in capitals."""
    return text.str.to_uppercase()


@function(Example("LOWER(s)", ("ÉCOLE R2", "école r2"), ("", "")))
def lower(text: Text) -> Text:
    """The text in small letters."""
    return text.str.to_lowercase()


@function(
    Example("PROPER(s)", ("oLD mill", "Old Mill"), ("3RD north-east", "3rd North-east"), ("", "")),
    assumed="Only whitespace starts a word.",
)
def proper(scope: Scope, text: Text) -> Text:
    """Each word with a capital first letter and the rest small."""
    # Polars' title case also starts a word after a digit or a symbol.
    plain = scope.bind(text.str.contains(r"\A[A-Za-z ]*\z"))
    words = pl.when(~plain).then(text).str.to_lowercase().str.extract_all(r"\S+\s*|\s+")
    capitalised = pl.element().str.head(1).str.to_uppercase() + pl.element().str.slice(1)
    return (
        pl.when(plain)
        .then(text.str.to_titlecase())
        .otherwise(words.list.eval(capitalised).list.join(""))
    )


@function(Example("TRIM(s)", ("  a b\t", "a b"), ("\u200bkiln\xa0", "kiln"), ("", "")))
def trim(text: Text) -> Text:
    """The text without whitespace or other invisible characters at its ends."""
    return text.str.strip_chars(f" {_CONTROLS}{_SPACES}{_ZERO_WIDTH}")


@function(
    Example("TRIMQUOTES(s)", ('"tide"', "tide"), ("'it's'", "it's"), ("", "")),
    assumed="All the quotes at either end go, whether paired or not.",
)
def trim_quotes(text: Text) -> Text:
    """The text without single or double quotes at its ends."""
    return text.str.strip_chars("\"'")


@function(Example("REMOVEWHITESPACE(s)", (" AB1 2CD\t", "AB12CD"), ("", "")))
def remove_whitespace(text: Text) -> Text:
    """The text without any whitespace."""
    return text.str.replace_all(r"\s+", "")


@function(Example("REMOVESYMBOLS(s)", ("Écluse #4.", "Écluse 4"), ("tea茶", "tea"), ("", "")))
def remove_symbols(text: Text) -> Text:
    """Only the Latin letters, digits and whitespace. Accents stay; other scripts go."""
    return text.str.replace_all(r"[^[\p{Latin}&&\p{L}]\u0300-\u036f0-9\s]+", "")


@function(
    Example("LEN(s)", ("héron", 5), ("青い鳥", 3), ("", 0)),
    assumed="Each Unicode code point counts as one character, here and in all text functions.",
)
def len_(text: Text) -> Integer:
    """The number of characters."""
    return text.str.len_chars()


@function(
    Example("LEFT(s, 3)", ("marigold", "mar"), ("ox", "ox"), ("", "")), assumed=_NEGATIVE_COUNT
)
def left(text: Text, count: Integer) -> Text:
    """The first characters."""
    return text.str.head(position(count))


@function(
    Example("RIGHT(s, 3)", ("marigold", "old"), ("ox", "ox"), ("", "")), assumed=_NEGATIVE_COUNT
)
def right(text: Text, count: Integer) -> Text:
    """The last characters."""
    return text.str.tail(position(count))


@function(
    Example(
        "SUBSTRING(s, 2, n)",
        ("lighthouse", 5, "ght"),
        ("keel", 9, "el"),
        ("", 5, ""),
        ("keel", "n/a", ""),
    ),
    assumed="An end past the text is its end, and a negative position gives null.",
)
def substring(text: Text, start: Integer, end: Integer) -> Text:
    """The characters from one position up to, but not including, another. The first is 0."""
    return text.str.head(position(end)).str.slice(position(start))


@function(
    Example("PAD(s, 5, '0', left)", ("k7", "000k7"), ("overlong", "overlong"), ("", "")),
    assumed="The default side is the left. A longer fill is repeated and cut to fit.",
)
def pad(
    scope: Scope,
    text: Value,
    length: Value,
    fill: Value | None = None,
    side: Literal["left", "right"] = "left",
) -> Result:
    """The text filled to a length of up to a million characters, by default with spaces.

    Longer text is never cut.
    """
    cells, fill = text.text(), fill or scope.table.constant(" ")
    width = within_limit(scope, length.integer().clip(0), "characters", [length])
    if isinstance(fill.constant, str) and len(fill.constant) == 1:
        padded = (cells.str.pad_start if side == "left" else cells.str.pad_end)(
            width, fill.constant
        )
    else:
        gap = scope.bind((width - cells.str.len_chars()).clip(0))
        times = gap // fill.text().str.len_chars().clip(1) + 1
        padding = _repeated(fill.text(), times).str.head(gap)
        padded = padding + cells if side == "left" else cells + padding
    return Result(pl.when(cells == "").then(cells).otherwise(padded), spelling=Spelling.KEPT)


@function(
    Example("REPEAT(s, n)", ("ab", 3, "ababab"), ("ab", 0, ""), ("", 2, ""), ("ab", "n/a", "")),
    assumed="The default is once, and a negative count gives null.",
)
def repeat(scope: Scope, text: Value, times: Value | None = None) -> Result:
    """The text so many times over, up to a million characters in all."""
    if times is None:
        return Result(text.text())
    length = scope.bind(text.text().str.len_chars().cast(pl.Int128))
    size = length * pl.when(times.integer() >= 0).then(times.integer())
    size = within_limit(scope, size, "characters", [text, times])
    return Result(_repeated(text.text(), size // length.clip(1).cast(pl.Int64)))


@function(
    Example("MERGE([a, b], ', ')", ("Vidal", "Inès", "Vidal, Inès"), ("Bao", "", "Bao, ")),
    assumed="A missing part counts as empty text, and keeps its delimiter.",
)
def merge(parts: list[Text], delimiter: Text | None = None) -> Text:
    """The parts joined as text, with nothing between them unless a delimiter is given."""
    between = [] if delimiter is None else [delimiter]
    pieces = [piece for part in parts for piece in (*between, part)][len(between) :]
    return pl.concat_str(pieces or pl.lit(""), ignore_nulls=True)


def position(number: pl.Expr) -> pl.Expr:
    """A count of characters that is safe to compute with, or null if it is negative."""
    return pl.when(number >= 0).then(number.clip(0, _LONGEST))


def _repeated(text: pl.Expr, times: pl.Expr) -> pl.Expr:
    return pl.when(text.is_not_null()).then(text.repeat_by(times).list.join(""))
