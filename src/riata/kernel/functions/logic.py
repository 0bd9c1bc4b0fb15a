"""Logic and choice."""

import polars as pl

from riata.errors import RecipeError
from riata.kernel.column import Column
from riata.kernel.formulas import Scope
from riata.kernel.functions.registry import Example, function
from riata.kernel.kinds import Boolean, Value
from riata.kernel.unifying import choose

_THREE_VALUED = "Null follows SQL's three-valued logic, and a number is true unless it is zero."


@function(
    Example("a && b", (True, True, True), (True, "", ""), (False, "", False), (True, "maybe", "")),
    assumed=_THREE_VALUED,
)
def and_(a: Boolean, b: Boolean) -> Boolean:
    """Whether both hold. Also `a && b`."""
    return a & b


@function(
    Example("a || b", (False, True, True), (True, "", True), (False, "", ""), (False, "maybe", "")),
    assumed=_THREE_VALUED,
)
def or_(a: Boolean, b: Boolean) -> Boolean:
    """Whether either holds. Also `a || b`."""
    return a | b


@function(
    Example("!a", (True, False), ("no", True), ("", ""), ("maybe", "")), assumed=_THREE_VALUED
)
def not_(a: Boolean) -> Boolean:
    """The opposite. Also `!a`."""
    return ~a


@function(
    Example("IF(n > 9, 'bulk', 'few')", (12, "bulk"), (3, "few"), ("", "few"), ("n/a", "few")),
    assumed="A null test takes the second branch, which is null if left out.",
)
def if_(test: Boolean, then: Value, otherwise: Value | None = None) -> Column:
    """One of two values. Also `test ? a : b`."""
    return choose([(test, then)], otherwise or then.table.constant(None))


@function(
    Example(
        "CASE([n >= 90, 'gold', n >= 70, 'silver', 'none'])",
        (95, "gold"),
        (70, "silver"),
        ("", "none"),
        ("n/a", "none"),
    ),
    assumed="With no default and no true test, the result is null.",
)
def case(scope: Scope, *parts: Value) -> Column:
    """The result after the first true test. A last part without a partner is the default."""
    if len(parts) < 2:
        raise RecipeError("CASE needs at least a test and its result")
    pairs = zip(parts[::2], parts[1::2], strict=False)
    default = parts[-1] if len(parts) % 2 else scope.table.constant(None)
    return choose([(test.boolean(), result) for test, result in pairs], default)


@function(Example("COALESCE([a, b])", (0, 5, 0), ("", 9, 9), ("n/a", 2, "n/a"), ("", "", "")))
def coalesce(scope: Scope, *values: Value) -> Column:
    """The first value that is neither null nor empty."""
    present: list[tuple[pl.Expr, Column]] = [(~value.is_missing(), value) for value in values]
    return choose(present, scope.table.constant(None))
