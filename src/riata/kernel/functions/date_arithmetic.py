"""Shifting dates, and measuring between them."""

from typing import Literal

import polars as pl

from riata.kernel.column import Column, Result
from riata.kernel.formulas import Scope
from riata.kernel.functions.dates import serial_number
from riata.kernel.functions.registry import Example, function
from riata.kernel.kinds import Clock, Date, Integer, Number
from riata.kernel.moments import date_cells, format_after, shift

Unit = Literal["year", "quarter", "month", "week", "day", "hour", "minute", "second", "millisecond"]

_DAY = 86_400_000_000
_LONG_MONTH = 31 * _DAY
MONTHS_IN = {"year": 12, "quarter": 3, "month": 1}
_MICROSECONDS = {
    "week": 7 * _DAY,
    "day": _DAY,
    "hour": 3_600_000_000,
    "minute": 60_000_000,
    "second": 1_000_000,
    "millisecond": 1000,
}
_FURTHEST_YEARS = 10_000


@function(
    Example(
        "DATEADD(d, n, month)",
        ("01/31/2024", 1, "02-29-2024"),
        ("03/15/2021", -3, "12-15-2020"),
        ("", 1, ""),
        ("soon", 1, ""),
    ),
    assumed="The unit `quarter`. Unlike in Dataprep, a plain date gains a time of day when hours "
    "or less are added to it, so that they are not lost.",
)
def date_add(scope: Scope, date: Date, count: Number, unit: Unit) -> Result:
    """The date moved by a number of units. A day that the new month lacks becomes its last.

    The result has the date's own order of fields, with dashes between them.
    """
    if unit in MONTHS_IN:
        moved = _months_later(scope, date.clock(), _months(count, unit))
    else:
        most = _FURTHEST_YEARS * 366 * _DAY // _MICROSECONDS[unit]
        moved = date.clock() + pl.duration(microseconds=shift(count, most) * _MICROSECONDS[unit])
    return date_cells(scope.table, moved, format_after(date.date_format, unit), date.offset())


@function(
    Example(
        "DATEDIF(a, b, month)",
        ("2021-01-15", "2021-03-15", 2),
        ("2021-01-15", "2021-03-14", 1),
        ("2021-03-14", "2021-01-15", -1),
        ("", "2021-01-15", ""),
        ("soon", "2021-01-15", ""),
    ),
    assumed="A negative span is cut toward zero. `dayofyear` subtracts the two days of the year. "
    "A month is complete once the day of the month and the time come round again.",
)
def date_dif(scope: Scope, start: Date, end: Date, unit: Literal[Unit, "dayofyear"]) -> Integer:
    """How many whole units pass from one date to another. Offsets count if both have one."""
    first, last = start.clock(), end.clock()
    if unit == "dayofyear":
        return last.dt.ordinal_day() - first.dt.ordinal_day()
    if (here := start.offset()) is not None and (there := end.offset()) is not None:
        last = scope.bind(last + pl.duration(minutes=(here - there).fill_null(0)))
    if unit in MONTHS_IN:
        span, size = _on_even_months(last) - _on_even_months(first), MONTHS_IN[unit] * _LONG_MONTH
    else:
        span, size = (last - first).dt.total_microseconds(), _MICROSECONDS[unit]
    span = scope.bind(span)
    return span.abs() // size * span.sign()


@function(
    Example(
        "EOMONTH(d, n)",
        ("2024-01-15", 1, 45351),
        ("2024-01-15", -1, 45291),
        ("", 1, ""),
        ("soon", 1, ""),
    )
)
def eomonth(scope: Scope, date: Clock, months: Number) -> Integer:
    """The last day of the month that many months away, as a serial number like SERIALNUMBER's."""
    next_first = _first_of(scope, _month_index(date) + _months(months, "month") + 1)
    return serial_number(scope.bind(next_first - pl.duration(days=1)))


def _months(count: Column, unit: str) -> pl.Expr:
    return shift(count, _FURTHEST_YEARS * 12 // MONTHS_IN[unit]) * MONTHS_IN[unit]


def _months_later(scope: Scope, date: pl.Expr, months: pl.Expr) -> pl.Expr:
    first = scope.bind(_first_of(scope, _month_index(date) + months))
    day = date.dt.day().clip(upper_bound=first.dt.days_in_month())
    return first + pl.duration(days=day - 1, microseconds=_time_of_day(date))


def _on_even_months(date: pl.Expr) -> pl.Expr:
    """Microseconds on a calendar whose months all have 31 days, so that spans divide evenly."""
    return (_month_index(date) * 31 + date.dt.day()) * _DAY + _time_of_day(date)


def _month_index(date: pl.Expr) -> pl.Expr:
    return date.dt.year().cast(pl.Int64) * 12 + date.dt.month() - 1


def _first_of(scope: Scope, month_index: pl.Expr) -> pl.Expr:
    month_index = scope.bind(month_index)
    return pl.datetime(month_index // 12, month_index % 12 + 1, 1)


def _time_of_day(date: pl.Expr) -> pl.Expr:
    return date.dt.epoch("us") % _DAY
