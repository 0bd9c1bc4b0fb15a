"""Date formats: how text is read as a moment, and how a moment is written.

Wrangle has two alphabets for them. Functions use Java's (`MM` is the month); a type's format swaps
month and minute, and has `*` for any separator. Both become the same tokens here.
"""

from __future__ import annotations

import re
from collections.abc import Set as AbstractSet
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cached_property
from typing import NamedTuple

import polars as pl

from riata.errors import RecipeError
from riata.wrangle import shapes

MOMENT = pl.Datetime("us")
EARLIEST, LATEST = datetime(1400, 1, 1), datetime(2599, 12, 31, 23, 59, 59, 999_999)

_SEPARATOR = "*"
_TEXT = "'"  # a token that starts with this is literal text
_YEARS_BACK = 80  # a two-digit year is at most this far in the past


class _Field(NamedTuple):
    part: str
    padded: str
    loose: str
    """The regex where a separator shows where the field ends."""
    strftime: str


def _names(names: tuple[str, ...]) -> str:
    return f"(?i:{'|'.join([*names, *(name[:3] for name in names)])})"


def _fields() -> dict[str, _Field]:
    year, sixty = "(?:1[4-9]|2[0-5])[0-9]{2}", ("[0-5][0-9]", "[0-5]?[0-9]")
    twelve = "0[1-9]|1[0-2]", "1[0-2]|0?[1-9]"
    month, weekday = f"(?i:sept)|{_names(shapes.MONTHS)}", _names(shapes.WEEKDAYS)
    zone = "Z|UTC|GMT|[+-](?:[01][0-9]|2[0-3])(?::?[0-5][0-9])?"
    fields = {
        "yyyy": _Field("year", year, year, "%Y"),
        "yy": _Field("short_year", "[0-9]{2}", "[0-9]{2}", "%y"),
        "MMM": _Field("month_name", month, month, "%b"),
        "MMMM": _Field("month_name", month, month, "%B"),
        "EEE": _Field("weekday", weekday, weekday, "%a"),
        "EEEE": _Field("weekday", weekday, weekday, "%A"),
        "D": _Field("day", "[0-3][0-9]{2}", "[0-3]?[0-9]{1,2}", "%-j"),
        "DDD": _Field("day", "[0-3][0-9]{2}", "[0-3]?[0-9]{1,2}", "%j"),
        "SSS": _Field("fraction", "[0-9]{3}", "[0-9]{1,9}", "%3f"),
        "SSSSSS": _Field("fraction", "[0-9]{6}", "[0-9]{1,9}", "%6f"),
        ".S": _Field("fraction", "[0-9]{1,9}", "[0-9]{1,9}", "%.f"),
        "a": _Field("half", "[AaPp][Mm]", "[AaPp][Mm]", "%p"),
        "X": _Field("zone", zone, zone, ""),
        "Z": _Field("zone", zone, zone, ""),
    }
    for letter, part, (padded, loose), code in [
        ("M", "month", twelve, "m"),
        ("d", "day", ("0[1-9]|[12][0-9]|3[01]", "[12][0-9]|3[01]|0?[1-9]"), "d"),
        ("H", "hour", ("[01][0-9]|2[0-3]", "2[0-3]|[01]?[0-9]"), "H"),
        ("h", "hour", twelve, "I"),
        ("m", "minute", sixty, "M"),
        ("s", "second", sixty, "S"),
        ("w", "week", sixty, ""),
    ]:
        fields[letter] = _Field(part, padded, loose, f"%-{code}")
        fields[letter * 2] = _Field(part, padded, loose, f"%{code}")
    return fields


_FIELDS = _fields()
_CLOCK_PARTS = {"hour", "minute", "second", "fraction", "half", "zone"}
_WORD_PARTS = {"month_name", "weekday", "half", "zone"}
_JAVA_SYNONYMS = {
    **dict.fromkeys(["y", "yyy", "YYYY", "uuuu"], "yyyy"),
    **dict.fromkeys(["E", "EE"], "EEE"),
    **dict.fromkeys(["S", "SS"], "SSS"),
    **dict.fromkeys(["XXX", "x", "xxx", "ZZ", "z", "zzz"], "X"),
    **dict.fromkeys(["XX", "xx", "ZZZ"], "Z"),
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
    _SEPARATOR: _SEPARATOR,
}
ANY_CLOCK = (
    f"(?P<hour>{_FIELDS['H'].loose}):(?P<minute>[0-5][0-9])"
    "(?::(?P<second>[0-5][0-9])(?:[.,](?P<fraction>[0-9]{1,9}))?)?"
    f"(?: ?(?P<half>[AaPp][Mm]))?(?: ?(?P<zone>{_FIELDS['X'].loose}))?"
)


@dataclass(frozen=True)
class DateFormat:
    tokens: tuple[str, ...]
    any_clock: bool = False
    """Reads the date with any time of day or none, as real columns mix them."""

    @classmethod
    def of_function(cls, text: str) -> DateFormat:
        """From the alphabet of DATEFORMAT, PARSEDATE and the `dateformat` step."""
        tokens = []
        for match in re.finditer(r"'((?:[^']|'')*)'|([A-Za-z])\2*|.", text, re.DOTALL):
            token = _JAVA_SYNONYMS.get(match[0], match[0])
            if match[1] is not None:
                tokens.append(_TEXT + (match[1].replace("''", "'") or "'"))
            elif token in _FIELDS:
                tokens.append(token)
            elif match[2] and token != "T":
                raise RecipeError(
                    f"'{token}' in the date format '{text}' is not a date token",
                    hint="Tokens are yyyy, MM, dd, HH, mm, ss and the like. "
                    "Put other letters in single quotes.",
                )
            else:
                tokens.append(_TEXT + token)
        return cls(tuple(tokens))

    @classmethod
    def of_type(cls, text: str) -> DateFormat:
        """From the alphabet of a Datetime type, such as `mm*dd*yyyy`."""
        words = re.findall("|".join([*map(re.escape, _TYPE_ALPHABET), "."]), text)
        tokens = tuple(_TYPE_ALPHABET.get(word, _TEXT + word) for word in words)
        if any(word.isalpha() and word not in (*_TYPE_ALPHABET, "T", "Z") for word in words):
            raise RecipeError(
                f"'{text}' is not the format of a Datetime type",
                hint="Formats look like 'mm*dd*yyyy' or 'yyyy*mm*dd*HH:MM:SS'.",
            )
        return cls(tokens)

    def __str__(self) -> str:
        words = {token: word for word, token in _TYPE_ALPHABET.items()}
        padded = [words.get(token) or words.get(token * 2) or token for token in self.tokens]
        return "".join(token.removeprefix(_TEXT) for token in padded)

    @cached_property
    def parts(self) -> frozenset[str]:
        return frozenset(_FIELDS[token].part for token in self.tokens if token in _FIELDS)

    @property
    def has_clock(self) -> bool:
        return "hour" in self.parts

    @property
    def has_date(self) -> bool:
        return bool(self.parts - _CLOCK_PARTS)

    @property
    def is_digits(self) -> bool:
        """`yyyy` and `yyyymmdd`: such cells are numbers just as much as they are dates."""
        return all(map(_is_numeric, self.tokens))

    @property
    def names_a_moment(self) -> bool:
        """False for `EEEE` or `MM`, whose text is a word or a number, not a date."""
        parts = {part.removeprefix("short_").removesuffix("_name") for part in self.parts}
        pairs = [{"year", "month"}, {"year", "day"}, {"month", "day"}, {"hour", "minute"}]
        return any(pair <= parts for pair in pairs)

    @property
    def is_whole_date(self) -> bool:
        year, month = self.parts & {"year", "short_year"}, self.parts & {"month", "month_name"}
        return bool(year and month) and "day" in self.parts

    def with_clock(self, parts: AbstractSet[str]) -> DateFormat:
        """The date's fields with any separator between them, then a time that has these parts."""
        fields = [t for t in self.tokens if _part(t) not in {*_CLOCK_PARTS, "weekday", None}]
        padded = [field * 2 if field in ("M", "d") else field for field in fields]
        tokens = [token for field in padded for token in (field, _SEPARATOR)]
        if not parts & _CLOCK_PARTS:
            return DateFormat(tuple(tokens[:-1]), any_clock=True)
        tokens += ["hh" if "half" in parts else "HH", "':", "mm"]
        tokens += ["':", "ss"] if parts & {"second", "fraction"} else []
        tokens += ["'.", "SSS"] if "fraction" in parts else []
        tokens += [_SEPARATOR, "a"] if "half" in parts else []
        tokens += ["X"] if "zone" in parts else []
        return DateFormat(tuple(tokens), any_clock=True)

    def swapped(self) -> DateFormat | None:
        """The same format with day and month exchanged, where a cell could be read either way."""
        if self.tokens[:3] not in (("MM", "*", "dd"), ("dd", "*", "MM")):
            return None
        return replace(self, tokens=(*self.tokens[2::-1], *self.tokens[3:]))

    @cached_property
    def regex(self) -> str:
        """Unanchored, with a named group for each part; the same to Python and to Polars."""
        tokens, tail = self.tokens, ""
        if self.any_clock and not self.is_digits:
            if not self.has_date:
                return ANY_CLOCK
            clock = [n for n, token in enumerate(tokens) if _part(token) in _CLOCK_PARTS]
            if not clock or not {_part(t) for t in tokens[clock[0] :]} - {*_CLOCK_PARTS, None}:
                last = max(n for n, t in enumerate(tokens) if _part(t) not in {*_CLOCK_PARTS, None})
                tokens, tail = tokens[: last + 1], f"(?:(?:, | +|[T_:-]){ANY_CLOCK})?"
        pieces, named = [], set()
        for n, token in enumerate(tokens):
            if token == _SEPARATOR:
                pieces.append("(?:[,.] | +|[,./T-])")
            elif token.startswith(_TEXT):
                pieces.append(pl.escape_regex(token[1:]))
            else:
                field = _FIELDS[token]
                crowded = sum(map(_is_numeric, tokens[max(n - 1, 0) : n + 2])) > 1
                group = "?:" if field.part in named else f"?P<{field.part}>"
                space = " ?" if field.part in ("half", "zone") else ""
                pieces.append(f"{space}({group}{field.padded if crowded else field.loose})")
                named.add(field.part)
        return "".join(pieces) + tail

    def matcher(self) -> re.Pattern[str]:
        return re.compile(self.regex)

    def fits(self, text: pl.Expr) -> pl.Expr:
        return text.str.contains(self._anchored)

    def read(self, text: pl.Expr, this_year: int) -> pl.Expr:
        """The clock reading in the text, whatever its offset. 31 April is 1 May."""
        parts = self.matcher().groupindex

        def number(part: str, default: int) -> pl.Expr:
            if part not in parts:
                return pl.lit(default, pl.Int64)
            return pl.field(part).cast(pl.Int64).fill_null(default)

        year, month, hour = number("year", 1970), number("month", 1), number("hour", 0)
        micros = pl.lit(0)
        if "short_year" in parts:
            first = this_year - _YEARS_BACK
            year = first + (number("short_year", 0) - first) % 100
        if "month_name" in parts:
            numbers = {name[:3].lower(): n for n, name in enumerate(shapes.MONTHS, 1)}
            name = pl.field("month_name").str.head(3).str.to_lowercase()
            month = name.replace_strict(numbers, default=1, return_dtype=pl.Int64)
        if "half" in parts:
            afternoon = pl.field("half").str.to_lowercase() == "pm"
            hour = pl.coalesce(hour % 12 + afternoon.cast(pl.Int64) * 12, hour)
        if "fraction" in parts:
            digits = pl.field("fraction").str.head(6).str.pad_end(6, "0")
            micros = digits.cast(pl.Int64).fill_null(0)
        moment = pl.datetime(year, month, 1) + pl.duration(
            days=number("day", 1) - 1,
            hours=hour,
            minutes=number("minute", 0),
            seconds=number("second", 0),
            microseconds=micros,
        )
        found = pl.when(pl.field("all").is_not_null()).then(moment)
        fields = text.str.extract_groups(rf"\A\s*(?P<all>{self.regex})\s*\z")
        return fields.struct.with_fields(moment=found).struct.field("moment")

    def read_like(self, text: pl.Expr, example: str, this_year: int) -> pl.Expr | None:
        """A much faster `read` for cells spelled like the example, which gives null for others."""
        example = example.strip()
        match = self.matcher().fullmatch(example)
        if not match or (layout := _strptime_layout(match)) is None:
            return None
        moment = text.str.to_datetime(layout, time_unit="us", strict=False, cache=False)
        if "short_year" not in self.parts:
            return pl.when(moment.is_between(EARLIEST, LATEST)).then(moment)
        first = this_year - _YEARS_BACK
        return pl.when(moment.dt.year().is_between(first, first + 99)).then(moment)

    def offset(self, text: pl.Expr) -> pl.Expr:
        """Minutes east of UTC, or null where the text does not say."""
        groups = self.matcher().groupindex
        if "zone" not in groups:
            return pl.when(text.is_null()).then(pl.lit(None, pl.Int64))
        zone = text.str.extract(self._anchored, groups["zone"])
        hhmm = zone.str.replace(":", "").str.pad_end(5, "0").cast(pl.Int64, strict=False)
        minutes = hhmm.sign() * (hhmm.abs() // 100 * 60 + hhmm.abs() % 100)
        return pl.when(zone.is_not_null()).then(minutes.fill_null(0))

    def rolled_over(self, text: pl.Expr, moment: pl.Expr) -> pl.Expr:
        """Whether the text names a day that its month does not have."""
        early = pl.when(moment.dt.day() <= 3).then(text)
        day = early.str.extract(self._anchored, self.matcher().groupindex["day"])
        return (day.cast(pl.Int64) != moment.dt.day()).fill_null(False)

    def write(self, moment: pl.Expr, offset: pl.Expr | None = None) -> pl.Expr:
        """Any separator is written as a dash, or as a space before the time."""
        pieces: list[pl.Expr] = []
        layout = ""
        for token, following in zip(self.tokens, [*self.tokens[1:], ""], strict=True):
            if token == _SEPARATOR:
                layout += " " if _part(following) in _CLOCK_PARTS else "-"
            elif token.startswith(_TEXT):
                layout += token[1:].replace("%", "%%")
            elif _part(token) in ("zone", "week"):
                pieces += [moment.dt.strftime(layout)] if layout else []
                pieces.append(_write_special(token, moment, offset))
                layout = ""
            else:
                layout += _FIELDS[token].strftime
        if layout and not pieces:
            return moment.dt.strftime(layout)
        pieces.append(moment.dt.strftime(layout) if layout else pl.lit(""))
        return pl.when(moment.is_not_null()).then(pl.concat_str(pieces))

    @property
    def _anchored(self) -> str:
        return rf"\A\s*{self.regex}\s*\z"


ISO_DATE = DateFormat.of_type("yyyy*mm*dd")
ISO_DATETIME = DateFormat.of_type("yyyy*mm*dd*HH:MM:SS")
ISO_TIME = DateFormat.of_type("HH:MM:SS")


def week_number(moment: pl.Expr) -> pl.Expr:
    """Week 1 holds 1 January, and each Sunday starts another."""
    day = moment.dt.ordinal_day().cast(pl.Int64)
    days_since_sunday = moment.dt.weekday().cast(pl.Int64) % 7
    return (day - days_since_sunday + 5) // 7 + 1


def _write_special(token: str, moment: pl.Expr, offset: pl.Expr | None) -> pl.Expr:
    """The fields that strftime lacks."""
    if _part(token) == "week":
        return week_number(moment).cast(pl.String).str.zfill(len(token))
    minutes = pl.lit(0) if offset is None else offset.fill_null(0)
    text = pl.concat_str(
        pl.when(minutes < 0).then(pl.lit("-")).otherwise(pl.lit("+")),
        (minutes.abs() // 60).cast(pl.String).str.zfill(2),
        pl.lit(":" if token == "X" else ""),
        (minutes.abs() % 60).cast(pl.String).str.zfill(2),
    )
    return pl.when(minutes == 0).then(pl.lit("Z")).otherwise(text) if token == "X" else text


def _strptime_layout(match: re.Match[str]) -> str | None:
    """The strptime format of one matched cell, if strptime reads such cells just as we do."""
    found = {part: text for part, text in match.groupdict().items() if text is not None}
    codes = {"year": "%Y", "short_year": "%y", "month": "%m", "day": "%d", "half": "%p"}
    codes |= {"hour": "%I" if "half" in found else "%H", "minute": "%M", "second": "%S"}
    codes["month_name"] = "%b" if len(found.get("month_name", "")) == 3 else "%B"
    codes["fraction"] = f"%{len(found.get('fraction', ''))}f"
    codes["zone"] = found.get("zone", "")
    complete = all(found.keys() & one for one in ({"year", "short_year"}, {"month", "month_name"}))
    if (
        not (complete and "day" in found and found.keys() <= codes.keys())
        or ("hour" in found) != ("minute" in found)
        or codes["fraction"] not in ("%0f", "%3f", "%6f")
        or codes["zone"].startswith(("+", "-"))
        or match.string.isdigit()  # strptime would let the fields of `yyyymmdd` go unpadded
    ):
        return None
    layout, position = "", 0
    for part in sorted(found, key=match.start):
        layout += match.string[position : match.start(part)].replace("%", "%%") + codes[part]
        position = match.end(part)
    return layout + match.string[position:].replace("%", "%%")


def _part(token: str) -> str | None:
    return _FIELDS[token].part if token in _FIELDS else None


def _is_numeric(token: str) -> bool:
    return token in _FIELDS and _FIELDS[token].part not in _WORD_PARTS
