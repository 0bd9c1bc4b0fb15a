"""The tokens that date formats are made of, and the two alphabets in which recipes spell them.

Functions use Java's alphabet, where `MM` is the month. A type's format swaps month and minute, and
has `*` for any separator. A token is a field in Java's spelling, that separator, or literal text.
"""

import re
from typing import NamedTuple

from riata.errors import RecipeError
from riata.wrangle import shapes

SEPARATOR = "*"
TEXT = "'"
"""A token that starts with this is literal text."""
ANY_FRACTION = ".S"
"""Writes a point and as many digits as a fraction of a second needs, or nothing."""

CLOCK_PARTS = frozenset({"hour", "minute", "second", "fraction", "half", "zone"})
_WORD_PARTS = {"month_name", "weekday", "half", "zone"}


class Field(NamedTuple):
    part: str
    strftime: str
    """Empty for what strftime cannot write."""
    regex: str
    padded: str = ""
    """The regex to use next to other digits, where only its width shows where the field ends."""


def _names(names: tuple[str, ...]) -> str:
    return f"(?i:{'|'.join([*names, *(name[:3] for name in names)])})"


def _fields() -> dict[str, Field]:
    month, weekday = f"{_names(shapes.MONTHS)}|(?i:sept)", _names(shapes.WEEKDAYS)
    offset = "[+-](?:[01][0-9]|2[0-3])(?::?[0-5][0-9])?"
    zone = Field("zone", "", f"(?:UTC|GMT)?{offset}|UTC|GMT|Z")
    ordinal = "3[0-5][0-9]|36[0-6]|[12][0-9]{2}|0?[1-9][0-9]|0{0,2}[1-9]"
    fields = {
        "yyyy": Field("year", "%Y", "(?:1[4-9]|2[0-5])[0-9]{2}"),
        "yy": Field("short_year", "%y", "[0-9]{2}"),
        "MMM": Field("month_name", "%b", month),
        "MMMM": Field("month_name", "%B", month),
        "EEE": Field("weekday", "%a", weekday),
        "EEEE": Field("weekday", "%A", weekday),
        "D": Field("day_of_year", "%-j", ordinal),
        "DDD": Field("day_of_year", "%j", ordinal, "[0-3][0-9]{2}"),
        "SSS": Field("fraction", "%3f", "[0-9]{1,9}", "[0-9]{3}"),
        "SSSSSS": Field("fraction", "%6f", "[0-9]{1,9}", "[0-9]{6}"),
        ANY_FRACTION: Field("fraction", "%.f", ""),
        "a": Field("half", "%p", "[AaPp][Mm]"),
        **dict.fromkeys(["X", "XX", "xxx", "Z"], zone),
    }
    twelve, sixty = ("1[0-2]|0?[1-9]", "0[1-9]|1[0-2]"), ("[0-5]?[0-9]", "[0-5][0-9]")
    for letter, part, code, (regex, padded) in [
        ("M", "month", "m", twelve),
        ("d", "day", "d", ("[12][0-9]|3[01]|0?[1-9]", "0[1-9]|[12][0-9]|3[01]")),
        ("H", "hour", "H", ("2[0-3]|[01]?[0-9]", "[01][0-9]|2[0-3]")),
        ("h", "hour", "I", twelve),
        ("m", "minute", "M", sixty),
        ("s", "second", "S", sixty),
        ("w", "week", "", sixty),
    ]:
        fields[letter] = Field(part, code and f"%-{code}", regex)
        fields[letter * 2] = Field(part, code and f"%{code}", regex, padded)
    return fields


FIELDS = _fields()
_JAVA_SYNONYMS = {
    **dict.fromkeys(["y", "yyy", "YYYY", "uuuu"], "yyyy"),
    **dict.fromkeys(["E", "EE"], "EEE"),
    **dict.fromkeys(["S", "SS"], "SSS"),
    **dict.fromkeys(["XXX", "z", "zzz"], "X"),
    **dict.fromkeys(["x", "xx", "ZZZ"], "Z"),
    "ZZ": "xxx",
    "YY": "yy",
    "DD": "D",
    "aa": "a",
}
_TYPE_ALPHABET = {
    "shortDayOfWeek": "EEE",
    "dayOfWeek": "EEEE",
    "shortMonth": "MMM",
    "month": "MMMM",
    "yyyy": "yyyy",
    "yy": "yy",
    "mm": "MM",
    "dd": "dd",
    "HH": "HH",
    "hh": "hh",
    "MM": "mm",
    "SS": "ss",
    "sss": "SSS",
    "a": "a",
    "X": "X",
    SEPARATOR: SEPARATOR,
}


def from_function_alphabet(text: str) -> tuple[str, ...]:
    tokens: list[str] = []
    for match in re.finditer(r"'((?:[^']|'')*)'|([A-Za-z])\2*|.", text, re.DOTALL):
        token = _JAVA_SYNONYMS.get(match[0], match[0])
        if match[1] is not None:
            tokens.append(TEXT + (match[1].replace("''", "'") or "'"))
        elif match[0] == "SS" and tokens[-2:] == ["mm", TEXT + ":"]:
            tokens.append("ss")  # a slip into the other alphabet, which real recipes make
        elif token in FIELDS:
            tokens.append(token)
        elif match[2] and token != "T":
            raise RecipeError(
                f"'{token}' in the date format '{text}' is not a date token",
                hint="Tokens are yyyy, MM, dd, HH, mm, ss and the like. "
                "Put other letters in single quotes.",
            )
        else:
            tokens.append(TEXT + token)
    return tuple(tokens)


def from_type_alphabet(text: str) -> tuple[str, ...]:
    words = re.findall("|".join([*map(re.escape, _TYPE_ALPHABET), "."]), text)
    if any(word.isalpha() and word not in (*_TYPE_ALPHABET, "T", "Z") for word in words):
        raise RecipeError(
            f"'{text}' is not the format of a Datetime type",
            hint="Formats look like 'mm*dd*yyyy' or 'yyyy*mm*dd*HH:MM:SS'.",
        )
    return tuple(_TYPE_ALPHABET.get(word, TEXT + word) for word in words)


def in_type_alphabet(tokens: tuple[str, ...]) -> str:
    words = {token: word for word, token in _TYPE_ALPHABET.items()}
    padded = [words.get(token) or words.get(token * 2) or token for token in tokens]
    return "".join(token.removeprefix(TEXT) for token in padded)


def part_of(token: str) -> str | None:
    return FIELDS[token].part if token in FIELDS else None


def is_date_field(token: str) -> bool:
    return token in FIELDS and FIELDS[token].part not in CLOCK_PARTS


def is_numeric(token: str) -> bool:
    return token in FIELDS and FIELDS[token].part not in _WORD_PARTS
