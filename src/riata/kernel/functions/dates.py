"""Building dates, and taking them apart."""

from datetime import date as calendar_date

import polars as pl

from riata.kernel.column import Result
from riata.kernel.date_writing import week_number
from riata.kernel.dates import EARLIEST, ISO_DATE, ISO_DATETIME, ISO_TIME, LATEST
from riata.kernel.formulas import Scope
from riata.kernel.functions.registry import Example, function
from riata.kernel.kinds import Clock, Date, Integer, Text
from riata.kernel.types import Form, datetime_type
from riata.wrangle import shapes

_GAPS = ("", ""), ("soon", "")
_FRIDAY, _SUNDAY = "2021-03-05 16:07:09", "2023-12-31 00:59:30"


@function(
    Example(
        "DATE(y, m, d)",
        (2024, 2, 29, "2024-02-29"),
        (2023, 2, 29, ""),
        (2023, 13, 1, ""),
        ("", 6, 15, ""),
        (2023, "July", 4, ""),
    ),
    assumed="It is written as yyyy-MM-dd, and a day that its month lacks gives null.",
)
def date(scope: Scope, year: Integer, month: Integer, day: Integer) -> Result:
    """The date with these parts, or null if there is none between the years 1400 and 2599."""
    return Result(_midnight(scope, year, month, day), Form.MOMENT, datetime_type(ISO_DATE))


@function(
    Example(
        "TIME(h, m, s)", (16, 7, 9, "16:07:09"), (24, 0, 0, ""), (7, "", 0, ""), ("n/a", 0, 0, "")
    ),
    assumed="The arguments, and that it is written as HH:mm:ss.",
)
def time(hour: Integer, minute: Integer, second: Integer) -> Result:
    """The time of day with these parts, or null if there is none."""
    moment = pl.datetime(1970, 1, 1) + _since_midnight(hour, minute, second)
    return Result(moment, Form.MOMENT, datetime_type(ISO_TIME))


@function(
    Example(
        "DATETIME(y, m, d, h, i, s)",
        (2021, 3, 5, 16, 7, 9, _FRIDAY),
        (2021, 3, 5, 16, 60, 0, ""),
        (2021, 3, 5, "", 0, 0, ""),
        (2021, "July", 5, 0, 0, 0, ""),
    ),
    assumed="It is written as yyyy-MM-dd HH:mm:ss.",
)
def date_time(
    scope: Scope,
    year: Integer,
    month: Integer,
    day: Integer,
    hour: Integer,
    minute: Integer,
    second: Integer,
) -> Result:
    """The date and time with these parts, or null if there is none."""
    moment = _midnight(scope, year, month, day) + _since_midnight(hour, minute, second)
    return Result(moment, Form.MOMENT, datetime_type(ISO_DATETIME))


@function(Example("YEAR(d)", (_FRIDAY, 2021), (_SUNDAY, 2023), *_GAPS))
def year(date: Clock) -> Integer:
    """The year, in four digits."""
    return date.dt.year()


@function(Example("MONTH(d)", (_FRIDAY, 3), (_SUNDAY, 12), *_GAPS))
def month(date: Clock) -> Integer:
    """The month, from 1 to 12."""
    return date.dt.month()


@function(Example("MONTHNAME(d)", (_FRIDAY, "March"), (_SUNDAY, "December"), *_GAPS))
def month_name(date: Clock) -> Text:
    """The month's name in English."""
    return _named(date.dt.month(), shapes.MONTHS)


@function(Example("DAY(d)", (_FRIDAY, 5), (_SUNDAY, 31), *_GAPS))
def day(date: Clock) -> Integer:
    """The day of the month."""
    return date.dt.day()


@function(Example("HOUR(d)", (_FRIDAY, 16), (_SUNDAY, 0), *_GAPS))
def hour(date: Clock) -> Integer:
    """The hour, from 0 to 23. An offset after the time makes no difference."""
    return date.dt.hour()


@function(Example("MINUTE(d)", (_FRIDAY, 7), (_SUNDAY, 59), *_GAPS))
def minute(date: Clock) -> Integer:
    """The minute, from 0 to 59."""
    return date.dt.minute()


@function(Example("SECOND(d)", (_FRIDAY, 9), (_SUNDAY, 30), *_GAPS))
def second(date: Clock) -> Integer:
    """The second, from 0 to 59."""
    return date.dt.second()


@function(Example("WEEKDAY(d)", (_FRIDAY, 5), (_SUNDAY, 7), *_GAPS))
def weekday(date: Clock) -> Integer:
    """The day of the week, from 1 for Monday to 7 for Sunday."""
    return date.dt.weekday()


@function(Example("WEEKDAYNAME(d)", (_FRIDAY, "Friday"), (_SUNDAY, "Sunday"), *_GAPS))
def weekday_name(date: Clock) -> Text:
    """The name of the day of the week in English."""
    return _named(date.dt.weekday(), shapes.WEEKDAYS)


@function(
    Example("WEEKNUM(d)", (_FRIDAY, 10), (_SUNDAY, 53), *_GAPS),
    assumed="The last days of December are in week 53 or 54, never in week 1.",
)
def week_num(date: Clock) -> Integer:
    """The week of the year. Week 1 holds 1 January, and each Sunday starts another."""
    return week_number(date)


@function(Example("SERIALNUMBER(d)", (_FRIDAY, 44260), ("1899-12-31 12:00:00", ""), *_GAPS))
def serial_number(date: Clock) -> Integer:
    """The number that a spreadsheet has for the day: days since 30 December 1899.

    A date before 1900 gives null.
    """
    day = date.dt.date()
    serial = (day - calendar_date(1899, 12, 30)).dt.total_days()
    return pl.when(day >= calendar_date(1900, 1, 1)).then(serial)


@function(
    Example(
        "UNIXTIME(d)", ("1970-01-01 00:00:01", 1000), ("1970-01-01T02:00:00+01:00", 3600000), *_GAPS
    )
)
def unix_time(date: Date) -> Integer:
    """Milliseconds since 1970 began in UTC. A date without an offset is taken to be in UTC."""
    return date.instant().dt.epoch("ms")


def _midnight(scope: Scope, year: pl.Expr, month: pl.Expr, day: pl.Expr) -> pl.Expr:
    year = _within(year, EARLIEST.year, LATEST.year)
    first = scope.bind(pl.datetime(year, _within(month, 1, 12), 1))
    return first + pl.duration(days=_within(day, 1, first.dt.days_in_month()) - 1)


def _since_midnight(hour: pl.Expr, minute: pl.Expr, second: pl.Expr) -> pl.Expr:
    return pl.duration(
        hours=_within(hour, 0, 23), minutes=_within(minute, 0, 59), seconds=_within(second, 0, 59)
    )


def _within(number: pl.Expr, least: int, most: int | pl.Expr) -> pl.Expr:
    return pl.when(number.is_between(least, most)).then(number)


def _named(number: pl.Expr, names: tuple[str, ...]) -> pl.Expr:
    return number.replace_strict(dict(enumerate(names, 1)), return_dtype=pl.String)
