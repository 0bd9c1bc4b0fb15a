"""A row's place in its group, and its neighbours."""

import polars as pl

from riata.kernel.column import Result
from riata.kernel.formulas import Scope
from riata.kernel.functions.registry import Example, window
from riata.kernel.kinds import Integer, Number, Value
from riata.kernel.types import Form


@window(Example("ROWNUMBER()", (7, 2), ("", 3), (5, 1), over="order: t"))
def row_number(scope: Scope) -> Integer:
    """The row's number in its group, from 1."""
    return scope.table.constant(True).raw.cum_count()


@window(Example("PREV(x, 1)", (4, ""), ("", 4), (5, "")))
def prev(x: Value, k: int = 1) -> Result:
    """The cell k rows earlier."""
    return x.like(x.raw.shift(k))


@window(Example("FILL(x)", (4, 4), ("", 4), (5, 5)))
def fill(x: Value, before: int = -1, after: int = 0) -> Result:
    """The cell, or the latest earlier one if it is missing."""
    filled = x.present().forward_fill(None if before < 0 else before)
    return x.like(filled.backward_fill(None if after < 0 else after) if after else filled)


@window(Example("ROLLINGSUM(x)", (4, 4), ("", 4), (5, 9)))
def rolling_sum(x: Number, before: int = -1, after: int = 0) -> Result:
    """The total of the frame."""
    number = x.number()
    total = (
        number.cum_sum().forward_fill()
        if before < 0
        else number.rolling_sum(before + 1, min_samples=1)
    )
    return Result(total, Form.INTEGER if x.is_whole else Form.DECIMAL)
