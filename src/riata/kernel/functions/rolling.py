"""Aggregates of a frame: the row itself, so many rows before it and so many after."""

import math
from collections.abc import Callable
from typing import Annotated

import polars as pl

from riata.kernel import ranking
from riata.kernel.column import Column, Result
from riata.kernel.formulas import Scope
from riata.kernel.frames import Extent, Frame
from riata.kernel.functions.aggregates import arrays_of, present_tokens
from riata.kernel.functions.registry import Body, Cell, Example, window
from riata.kernel.kinds import Date, Decimal, Number, Value, whole_number
from riata.kernel.ranking import Place
from riata.kernel.types import Form

Limit = Annotated[int, whole_number(1, 1000)]

_NUMBERS = 2, 8, 8, "", "n/a", 5
_FIRST, _SECOND, _THIRD = "12/30/2023", "02/29/2024", "01/15/2025"
_DATES = _SECOND, _THIRD, _THIRD, "", "soon", _FIRST
_EMPTY = "A frame with no values gives null, and an `after` of -1 reaches to the group's end."


def _rolling(
    formula: str, *results: Cell, cells: tuple[Cell, ...] = _NUMBERS, assumed: str = _EMPTY
) -> Callable[[Body], Body]:
    return window(Example(formula, *zip(cells, results, strict=True)), assumed=assumed)


@_rolling("ROLLINGSUM(x)", 2, 10, 18, 18, 18, 23)
def rolling_sum(scope: Scope, x: Number, before: Extent = -1, after: Extent = 0) -> Column:
    """The total of the frame, which by default runs from the group's first row to this one."""
    frame, number = Frame(scope, before, after), x.number()
    total = pl.when(frame.has_any(number)).then(_total(frame, x))
    form = Form.INTEGER if x.is_whole else Form.DECIMAL
    return scope.table.column(Result(total, form, may_overflow=x.is_whole))


@_rolling("ROLLINGAVERAGE(x, 1, 0)", 2, 5, 8, 8, "", 5)
def rolling_average(scope: Scope, x: Number, before: Extent = -1, after: Extent = 0) -> Column:
    """The mean of the frame."""
    frame = Frame(scope, before, after)
    return _decimals(scope, _total(frame, x).cast(pl.Float64) / frame.count(x.number()))


@_rolling(
    "ROLLINGCOUNTA(x, 1, 1)", 2, 3, 2, 2, 2, 2, assumed="Mismatched cells count. None gives 0."
)
def rolling_count_a(scope: Scope, x: Value, before: Extent = -1, after: Extent = 0) -> Column:
    """The number of cells in the frame that are not missing."""
    count = Frame(scope, before, after).count(x.present())
    return scope.table.column(Result(count.cast(pl.Int64), Form.INTEGER))


@_rolling("ROLLINGMIN(x, 1, 0)", 2, 2, 8, 8, "", 5)
def rolling_min(scope: Scope, x: Number, before: Extent = -1, after: Extent = 0) -> Column:
    """The smallest number in the frame."""
    return Frame(scope, before, after).least(ranking.as_numbers(x))


@_rolling("ROLLINGMAX(x, 0, 1)", 8, 8, 8, "", 5, 5)
def rolling_max(scope: Scope, x: Number, before: Extent = -1, after: Extent = 0) -> Column:
    """The largest number in the frame."""
    return Frame(scope, before, after).greatest(ranking.as_numbers(x))


@_rolling("ROLLINGMODE(x)", 2, 2, 8, 8, 8, 8)
def rolling_mode(scope: Scope, x: Value, before: Extent = -1, after: Extent = 0) -> Column:
    """The commonest value in the frame, or the lowest of those that tie."""
    ranked = ranking.as_dates(x) if x.type.is_date else ranking.as_values(x)
    return Frame(scope, before, after).commonest(ranked)


@_rolling("ROLLINGVAR(x, 1, 0)", 0, 9, 0, 0, "", 0)
def rolling_var(scope: Scope, x: Decimal, before: Extent = -1, after: Extent = 0) -> Column:
    """The population variance of the frame."""
    return _decimals(scope, Frame(scope, before, after).variance(x, ddof=0))


@_rolling("ROLLINGVARSAMP(x, 1, 0)", "", 18, 0, "", "", "")
def rolling_var_samp(scope: Scope, x: Decimal, before: Extent = -1, after: Extent = 0) -> Column:
    """The sample variance of the frame, which takes two numbers."""
    return _decimals(scope, Frame(scope, before, after).variance(x, ddof=1))


@_rolling("ROLLINGSTDEV(x, 1, 0)", 0, 3, 0, 0, "", 0)
def rolling_stdev(scope: Scope, x: Decimal, before: Extent = -1, after: Extent = 0) -> Column:
    """The population standard deviation of the frame."""
    return _decimals(scope, Frame(scope, before, after).variance(x, ddof=0).sqrt())


@_rolling("ROLLINGSTDEVSAMP(x, 1, 0)", "", math.sqrt(18), 0, "", "", "")
def rolling_stdev_samp(scope: Scope, x: Decimal, before: Extent = -1, after: Extent = 0) -> Column:
    """The sample standard deviation of the frame, which takes two numbers."""
    return _decimals(scope, Frame(scope, before, after).variance(x, ddof=1).sqrt())


@_rolling("ROLLINGKTHLARGEST(x, 2)", "", 2, 8, 8, 8, 8)
def rolling_kth_largest(
    scope: Scope, x: Number, k: Place, before: Extent = -1, after: Extent = 0
) -> Column:
    """The k-th value from the top of the frame, for k up to 1000. Repeats take a place each."""
    return Frame(scope, before, after).kth_largest(ranking.as_numbers_or_dates(x), k, unique=False)


@_rolling("ROLLINGKTHLARGESTUNIQUE(x, 2)", "", 2, 2, 2, 2, 5)
def rolling_kth_largest_unique(
    scope: Scope, x: Number, k: Place, before: Extent = -1, after: Extent = 0
) -> Column:
    """The k-th different value from the top of the frame, for k up to 1000."""
    return Frame(scope, before, after).kth_largest(ranking.as_numbers_or_dates(x), k, unique=True)


@_rolling("ROLLINGLIST(x, 10, 1, 0)", "[2]", "[2,8]", "[8,8]", "[8]", '["n/a"]', '["n/a",5]')
def rolling_list(
    scope: Scope, x: Value, limit: Limit = 1000, before: Extent = -1, after: Extent = 0
) -> Column:
    """An Array of the frame's values in row order, up to a limit of at most 1000."""
    arrays = Frame(scope, before, after).arrays(present_tokens(x), limit)
    return scope.table.column(arrays_of(x, limit, arrays))


@_rolling("ROLLINGMINDATE(d, 1, 0)", _SECOND, _SECOND, _THIRD, _THIRD, "", _FIRST, cells=_DATES)
def rolling_min_date(scope: Scope, date: Date, before: Extent = -1, after: Extent = 0) -> Column:
    """The earliest date in the frame."""
    return Frame(scope, before, after).least(ranking.as_dates(date))


@_rolling("ROLLINGMAXDATE(d)", _SECOND, *[_THIRD] * 5, cells=_DATES)
def rolling_max_date(scope: Scope, date: Date, before: Extent = -1, after: Extent = 0) -> Column:
    """The latest date in the frame."""
    return Frame(scope, before, after).greatest(ranking.as_dates(date))


@_rolling("ROLLINGMODEDATE(d)", _SECOND, _SECOND, *[_THIRD] * 4, cells=_DATES)
def rolling_mode_date(scope: Scope, date: Date, before: Extent = -1, after: Extent = 0) -> Column:
    """The commonest date in the frame, or the earliest of those that tie."""
    return Frame(scope, before, after).commonest(ranking.as_dates(date))


def _total(frame: Frame, x: Column) -> pl.Expr:
    if x.is_whole:
        return frame.whole_sum(x.number().cast(pl.Int128))
    return frame.decimal_sum(x.number())


def _decimals(scope: Scope, numbers: pl.Expr) -> Column:
    return scope.table.column(Result(numbers, Form.DECIMAL))
