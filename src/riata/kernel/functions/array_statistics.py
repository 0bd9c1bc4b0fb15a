"""Statistics of the numbers inside one array."""

from collections.abc import Callable

import polars as pl

from riata.kernel import scalars
from riata.kernel.column import Column
from riata.kernel.formulas import Scope
from riata.kernel.functions.number_formats import integer_or_decimal
from riata.kernel.functions.registry import Example, function
from riata.kernel.kinds import Decimal, Elements
from riata.kernel.lists import where

_GAPS = ("[]", ""), ("", ""), ("n/a", "")
_NUMBERS = "Quoted numbers count, and other elements are skipped."
_POPULATION = f"The numbers are the whole population, not a sample. {_NUMBERS}"


@function(Example("LISTSUM(a)", ('[2,"3",4.5,"x"]', 9.5), *_GAPS), assumed=_NUMBERS)
def list_sum(scope: Scope, array: Elements) -> Column:
    """The total of an array's numbers."""
    return _exactly(scope, array, lambda numbers: numbers.list.sum())


@function(Example("LISTMIN(a)", ("[9,10,-30]", -30), *_GAPS), assumed=_NUMBERS)
def list_min(scope: Scope, array: Elements) -> Column:
    """The smallest of an array's numbers."""
    return _exactly(scope, array, lambda numbers: numbers.list.min())


@function(Example("LISTMAX(a)", ("[9,10,-30]", 10), *_GAPS), assumed=_NUMBERS)
def list_max(scope: Scope, array: Elements) -> Column:
    """The largest of an array's numbers."""
    return _exactly(scope, array, lambda numbers: numbers.list.max())


@function(Example("LISTMODE(a)", ("[9,4,9,4,1]", 4), *_GAPS), assumed=_NUMBERS)
def list_mode(scope: Scope, array: Elements) -> Column:
    """The commonest of an array's numbers. A tie goes to the lowest."""
    return _exactly(scope, array, lambda numbers: numbers.list.agg(pl.element().mode().min()))


@function(Example("LISTAVERAGE(a)", ("[2,3,null]", 2.5), *_GAPS), assumed=_NUMBERS)
def list_average(scope: Scope, array: Elements) -> Decimal:
    """The mean of an array's numbers."""
    return _decimals(scope, _bare(array)).list.mean()


@function(Example("LISTVAR(a)", ("[1,5]", 4), ("[7]", 0), *_GAPS), assumed=_POPULATION)
def list_var(scope: Scope, array: Elements) -> Decimal:
    """The variance of an array's numbers."""
    return _decimals(scope, _bare(array)).list.var(ddof=0)


@function(Example("LISTSTDEV(a)", ("[1,5]", 2), ("[7]", 0), *_GAPS), assumed=_POPULATION)
def list_stdev(scope: Scope, array: Elements) -> Decimal:
    """The standard deviation of an array's numbers."""
    return list_var(scope, array).sqrt()


def _bare(array: pl.Expr) -> pl.Expr:
    return array.list.eval(pl.element().str.strip_chars('"'))


def _decimals(scope: Scope, texts: pl.Expr) -> pl.Expr:
    numbers = texts.list.eval(scalars.parse_float(pl.element()))
    return scope.bind(where(numbers, pl.element().is_finite()))


def _exactly(scope: Scope, array: pl.Expr, reduce: Callable[[pl.Expr], pl.Expr]) -> Column:
    """An array of Integers is worked out as such, so that long ids keep every digit."""
    texts = scope.bind(_bare(array))
    decimals = _decimals(scope, texts)
    parsed = texts.list.eval(scalars.parse_integer(pl.element()).cast(pl.Int128))
    integers = scope.bind(parsed.list.drop_nulls())
    count = decimals.list.len()
    all_whole = integers.list.len() == count
    return integer_or_decimal(
        scope,
        reduce(pl.when(all_whole & (count > 0)).then(integers)),
        reduce(pl.when(~all_whole).then(decimals)),
    )
