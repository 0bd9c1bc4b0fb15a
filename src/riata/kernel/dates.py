"""Date formats: which parts of a moment they hold, and what text fits them."""

from __future__ import annotations

import re
from collections.abc import Set as AbstractSet
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cached_property

import polars as pl

from riata.kernel import date_tokens
from riata.kernel.date_tokens import CLOCK_PARTS, FIELDS, SEPARATOR, TEXT, is_numeric, part_of

MOMENT = pl.Datetime("us")
EARLIEST, LATEST = datetime(1400, 1, 1), datetime(2599, 12, 31, 23, 59, 59, 999_999)

_ANY_SEPARATOR = "(?:[,.] | +|[,./T-])"
_BEFORE_CLOCK = "(?:,? at |, | +|[T_:-])"
_ANY_CLOCK = (
    f"(?P<hour>{FIELDS['H'].regex}):(?P<minute>[0-5][0-9])"
    "(?::(?P<second>[0-5][0-9])(?:[.,](?P<fraction>[0-9]{1,9}))?)?"
    f"(?:\\s?(?P<half>{FIELDS['a'].regex}))?(?: ?(?P<zone>{FIELDS['X'].regex}))?"
)
_USUAL_CLOCK_TOKENS = "(?:HH?|hh?):mm(?::ss(?:[.,]S+)?)?(?:[* ]?a)?(?:[* ]?(?:X+|x+|Z))?"


@dataclass(frozen=True)
class DateFormat:
    tokens: tuple[str, ...]
    lenient: bool = False
    """Also reads what real columns mix in: any time of day or none, `5th`, four digits for `yy`."""

    @classmethod
    def of_function(cls, text: str) -> DateFormat:
        """From the alphabet of DATEFORMAT, PARSEDATE and the `dateformat` step."""
        return cls(date_tokens.from_function_alphabet(text))

    @classmethod
    def of_type(cls, text: str) -> DateFormat:
        """From the alphabet of a Datetime type, such as `mm*dd*yyyy`."""
        return cls(date_tokens.from_type_alphabet(text))

    def __str__(self) -> str:
        return date_tokens.in_type_alphabet(self.tokens)

    @cached_property
    def parts(self) -> frozenset[str]:
        return frozenset(filter(None, map(part_of, self.tokens)))

    @cached_property
    def units(self) -> frozenset[str]:
        """The parts, however they are spelled: a month's name is a month."""
        units = {part.removeprefix("short_").removesuffix("_name") for part in self.parts}
        return frozenset(units | {"month", "day"} if "day_of_year" in units else units)

    @property
    def has_clock(self) -> bool:
        return "hour" in self.parts

    @property
    def has_date(self) -> bool:
        return bool(self.parts - CLOCK_PARTS)

    @property
    def is_whole_date(self) -> bool:
        return {"year", "month", "day"} <= self.units

    @property
    def is_digits(self) -> bool:
        """`yyyy` and `yyyymmdd`: such cells are numbers just as much as they are dates."""
        return all(map(is_numeric, self.tokens))

    @property
    def names_a_moment(self) -> bool:
        """False for `EEEE` or `MM`, whose text is a word or a number, not a date."""
        pairs = [{"year", "month"}, {"month", "day"}, {"hour", "minute"}]
        return any(pair <= self.units for pair in pairs)

    def swapped(self) -> DateFormat | None:
        """The same format with day and month exchanged, where a cell could be read either way.

        After a year the month is taken to come first unless the format says otherwise.
        """
        tokens = list(self.tokens)
        start = 2 if tokens[:3] == ["yyyy", SEPARATOR, "dd"] else 0
        pair = tokens[start : start + 3]
        if sorted(pair[::2]) != ["MM", "dd"] or pair[1] in FIELDS:
            return None
        tokens[start : start + 3] = reversed(pair)
        return replace(self, tokens=tuple(tokens))

    def with_clock(self, parts: AbstractSet[str]) -> DateFormat:
        """The same date, followed by a time of day that has just these parts."""
        tokens = list(self._date_tokens)
        if parts & CLOCK_PARTS - {"zone"}:
            tokens += [SEPARATOR] if tokens else []
            tokens += ["hh" if "half" in parts else "HH", TEXT + ":", "mm"]
            tokens += [TEXT + ":", "ss"] if parts & {"second", "fraction"} else []
            tokens += [TEXT + ".", "SSS"] if "fraction" in parts else []
            tokens += [SEPARATOR, "a"] if "half" in parts else []
            tokens += ["X"] if "zone" in parts else []
        return replace(self, tokens=tuple(tokens))

    def without_zone(self) -> DateFormat:
        return self.with_clock(self.parts - {"zone"}) if "zone" in self.parts else self

    @cached_property
    def takes_any_clock(self) -> bool:
        """A time that is spelled in some way of its own is read only so, however lenient."""
        rest = "".join(token.removeprefix(TEXT) for token in self.tokens[len(self._date_tokens) :])
        usual = f"(?:\\*|{_BEFORE_CLOCK})" * self.has_date + _USUAL_CLOCK_TOKENS
        return (
            self.lenient
            and not self.is_digits
            and not any(part_of(token) in CLOCK_PARTS for token in self._date_tokens)
            and (not rest or re.fullmatch(usual, rest) is not None)
        )

    @cached_property
    def regex(self) -> str:
        """Unanchored, with a named group for each part; the same to Python and to Polars."""
        if not self.takes_any_clock:
            return self._regex_of(self.tokens)
        if not self.has_date:
            return _ANY_CLOCK
        return f"{self._regex_of(self._date_tokens)}(?:{_BEFORE_CLOCK}{_ANY_CLOCK})?"

    @property
    def cell_regex(self) -> str:
        return rf"\A\s*{self.regex}\s*\z"

    def matcher(self) -> re.Pattern[str]:
        return re.compile(self.regex)

    def fits(self, text: pl.Expr) -> pl.Expr:
        return text.str.contains(self.cell_regex)

    @property
    def _date_tokens(self) -> tuple[str, ...]:
        ends = (n for n, token in enumerate(self.tokens, 1) if date_tokens.is_date_field(token))
        return self.tokens[: max(ends, default=0)]

    def _regex_of(self, tokens: tuple[str, ...]) -> str:
        pieces, named = [], set()
        for n, token in enumerate(tokens):
            if token == SEPARATOR:
                pieces.append(_ANY_SEPARATOR)
            elif token.startswith(TEXT):
                pieces.append(pl.escape_regex(token[1:]))
            else:
                part, _, regex, padded = FIELDS[token]
                crowded = sum(map(is_numeric, tokens[max(n - 1, 0) : n + 2])) > 1
                group = "?:" if part in named else f"?P<{part}>"
                piece = f"({group}{padded if crowded and padded else regex})"
                pieces.append(piece if crowded else self._with_variants(part, piece))
                named.add(part)
        return "".join(pieces)

    def _with_variants(self, part: str, regex: str) -> str:
        if part in ("half", "zone"):
            return f" ?{regex}"
        if self.lenient and part == "day" and "month_name" in self.parts:
            return f"{regex}(?:st|nd|rd|th)?"
        if self.lenient and part == "short_year" and self._has_one_short_year:
            return f"(?:(?P<year>{FIELDS['yyyy'].regex})|{regex})"
        return regex

    @property
    def _has_one_short_year(self) -> bool:
        return self.tokens.count("yy") == 1 and "year" not in self.parts


ISO_DATE = DateFormat.of_type("yyyy*mm*dd")
ISO_DATETIME = DateFormat.of_type("yyyy*mm*dd*HH:MM:SS")
ISO_TIME = DateFormat.of_type("HH:MM:SS")
