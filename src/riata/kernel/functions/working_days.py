"""Counting and skipping the days on which people work."""

import re
from datetime import date as calendar_date

import polars as pl

from riata.errors import RecipeError
from riata.kernel import date_reading, inference
from riata.kernel.column import Result
from riata.kernel.dates import MOMENT
from riata.kernel.formulas import Scope
from riata.kernel.functions.registry import Example, function
from riata.kernel.kinds import Clock, Date, Integer, Number
from riata.kernel.moments import date_cells, format_after, shift

_WEEKEND = "0000011"
_FURTHEST_DAYS = 1_000_000
_PRINTED = "The result is written as DATEADD writes it. With 0 days it is the date itself."


@function(
    Example(
        "NETWORKDAYS(a, b, ['2024-03-01'])",
        ("2024-02-26", "2024-03-04", 5),
        ("2024-03-04", "2024-02-26", ""),
        ("", "2024-03-04", ""),
        ("soon", "2024-03-04", ""),
    )
)
def net_work_days(
    scope: Scope, start: Clock, end: Clock, holidays: list[str] | None = None
) -> Integer:
    """How many days from Monday to Friday a span has, both ends included and holidays left out.

    It is null if the span ends before it starts.
    """
    return net_work_days_intl(scope, start, end, _WEEKEND, holidays)


@function(
    Example(
        "NETWORKDAYSINTL(a, b, '0000110')",
        ("2024-03-01", "2024-03-03", 1),
        ("", "2024-03-03", ""),
        ("soon", "2024-03-03", ""),
    ),
    assumed="The default weekend.",
)
def net_work_days_intl(
    scope: Scope,
    start: Clock,
    end: Clock,
    weekend: str = _WEEKEND,
    holidays: list[str] | None = None,
) -> Integer:
    """NETWORKDAYS with a weekend given as seven digits, Monday first, with 1 for a day off."""
    week, days_off = _working_week(weekend), _days_off(scope, holidays or [])
    first, last = start.dt.date(), end.dt.date()
    after = last + pl.duration(days=1)
    count = (
        pl.business_day_count(first, after, week_mask=week, holidays=days_off) if any(week) else 0
    )
    return pl.when(first <= last).then(count)


@function(
    Example(
        "WORKDAY(d, n, ['2023-10-17'])",
        ("2023-10-14", 2, "2023-10-18"),
        ("2023-10-14", -1, "2023-10-13"),
        ("", 1, ""),
        ("soon", 1, ""),
    ),
    assumed=_PRINTED,
)
def work_day(scope: Scope, date: Date, days: Number, holidays: list[str] | None = None) -> Result:
    """The date that many working days later, or earlier if negative. The date is not counted."""
    return work_day_intl(scope, date, days, _WEEKEND, holidays)


@function(
    Example(
        "WORKDAYINTL(d, n, '0000110')",
        ("2024-02-29", 1, "2024-03-03"),
        ("", 1, ""),
        ("soon", 1, ""),
    ),
    assumed=f"{_PRINTED} With seven days off it is null.",
)
def work_day_intl(
    scope: Scope,
    date: Date,
    days: Number,
    weekend: str = _WEEKEND,
    holidays: list[str] | None = None,
) -> Result:
    """WORKDAY with a weekend given as seven digits, Monday first, with 1 for a day off."""
    week, days_off = _working_week(weekend), _days_off(scope, holidays or [])
    clock, count = date.clock(), shift(days, _FURTHEST_DAYS)
    moved = pl.lit(None, MOMENT)
    if any(week):
        # From a day off, counting starts at the working day on the far side of it.
        later, earlier = (
            clock.dt.add_business_days(count, week_mask=week, holidays=days_off, roll=roll)
            for roll in ("backward", "forward")
        )
        moved = pl.when(count > 0).then(later).when(count < 0).then(earlier)
        moved = moved.when(count == 0).then(clock)
    return date_cells(scope.table, moved, format_after(date.date_format, "day"), date.offset())


def _working_week(weekend: str) -> list[bool]:
    if not re.fullmatch("[01]{7}", weekend):
        raise RecipeError(
            f"'{weekend}' is not a weekend",
            hint=f"Give seven digits in quotes, Monday first, with 1 for a day off: '{_WEEKEND}'.",
        )
    return [day == "0" for day in weekend]


def _days_off(scope: Scope, holidays: list[str]) -> list[calendar_date]:
    """Each holiday is a date, or text that holds an array of them."""
    cells = [cell for text in holidays for cell in _items(text)]
    settings = scope.planning.settings
    format = inference.infer_date_format(
        inference.sample_of(list(cells)), day_first=settings.day_first
    )
    days: list[calendar_date | None] = [None] * len(cells)
    if format and format.is_whole_date:
        clock = date_reading.read(format, pl.col("cell"), settings.now.year)
        days = pl.DataFrame({"cell": cells}).select(clock.dt.date()).to_series().to_list()
    if None in days:
        raise RecipeError(
            f"the holiday '{cells[days.index(None)]}' cannot be read as a date",
            hint="Write all holidays alike, as in ['2024-12-25', '2024-12-26'].",
        )
    return [day for day in days if day]


def _items(text: str) -> list[str]:
    if not text.lstrip().startswith("["):
        return [text] if text.strip() else []
    import pyjson5

    try:
        return [str(item) for item in pyjson5.decode(text)]
    except pyjson5.Json5Exception:
        return [text]
