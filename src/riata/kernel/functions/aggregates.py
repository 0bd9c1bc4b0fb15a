"""Counts, totals and picks: one value for each group."""

import polars as pl

from riata.kernel import comparing
from riata.kernel.column import Column, Result
from riata.kernel.functions.registry import Example, aggregate
from riata.kernel.kinds import Decimal, Integer, Number, Value
from riata.kernel.types import Form


def _example(formula: str, result: str | float) -> Example:
    return Example(formula, *((cell, result) for cell in (4, 4, 10, 4, 10, 4, "", "n/a")))


@aggregate(Example("COUNT()", ("a", 2), ("", 1), ("a", 2), over="group: g"))
def count() -> Integer:
    """The number of rows."""
    return pl.len()


@aggregate(_example("SUM(x)", 36), _example("SUMIF(x, x < 9)", 16))
def sum_(x: Number) -> Result:
    """The total, which is 0 where there are no numbers."""
    if x.is_whole:
        return Result(x.number().cast(pl.Int128).sum(), Form.INTEGER, may_overflow=True)
    return Result(x.number().sum(), Form.DECIMAL)


@aggregate(_example("AVERAGE(x)", 6), _example("AVERAGEIF(x, x < 9)", 4))
def average(x: Decimal) -> Decimal:
    """The mean."""
    return x.mean()


@aggregate(_example("MIN(x)", 4), _example("MINIF(x, x > 9)", 10))
def min_(x: Number) -> Result:
    """The smallest value."""
    return _number(x, x.number().min())


@aggregate(_example("MAX(x)", 10), _example("MAXIF(x, x < 9)", 4))
def max_(x: Number) -> Result:
    """The largest value."""
    return _number(x, x.number().max())


@aggregate(_example("MODE(x)", 4), _example("MODEIF(x, x > 9)", 10))
def mode(x: Value) -> Result:
    """The commonest value."""
    if x.type.is_text:
        return x.like(x.present().drop_nulls().mode().min())
    return _number(x, x.number().drop_nulls().mode().min())


@aggregate(_example("ANY(x)", 4), _example("ANYIF(x, x > 9)", 10), ordered=True)
def any_(x: Value) -> Result:
    """The first value that is not missing."""
    return x.like(x.present().first(ignore_nulls=True))


@aggregate(_example("COUNTDISTINCT(x)", 3), _example("COUNTDISTINCTIF(x, x < 9)", 1))
def count_distinct(x: Value) -> Integer:
    """The number of different values."""
    keys = map(pl.col, comparing.group_keys(x))
    return pl.sum_horizontal(key.drop_nulls().n_unique() for key in keys)


def _number(x: Column, number: pl.Expr) -> Result:
    return Result(number, Form.INTEGER if x.is_whole else Form.DECIMAL)
