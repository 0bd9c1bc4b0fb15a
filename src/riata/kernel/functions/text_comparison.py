"""Comparing text by its letters, or by its sound."""

import operator
from collections.abc import Callable
from typing import Literal

import polars as pl

from riata.kernel import jsontext
from riata.kernel.column import Column
from riata.kernel.comparing import collation, without_accents
from riata.kernel.distinct import per_distinct
from riata.kernel.formulas import Scope
from riata.kernel.functions.registry import Example, function
from riata.kernel.kinds import Boolean, Elements, Value
from riata.kernel.matching import fold_case

_GAP = "", "fir", ""
_ORDER = "Spaces come first, then symbols, digits and letters. Accents, then case, break ties."


@function(Example("EXACT(a, b)", ("slate", "slate", True), ("Slate", "slate", False), _GAP))
def exact(a: Value, b: Value, ignore_case: bool = False) -> Boolean:
    """Whether two texts are the same."""
    first, second = a.present_text(), b.present_text()
    return fold_case(first) == fold_case(second) if ignore_case else first == second


@function(
    Example("STRINGLESSTHAN(a, b)", ("ash", "Elm", True), ("fir", "fir", False), _GAP),
    assumed=_ORDER,
)
def string_less_than(a: Value, b: Value) -> Boolean:
    """Whether `a` comes before `b` in a dictionary, where a < A < b < B."""
    return _in_order(a, b, operator.lt)


@function(
    Example("STRINGLESSTHANEQUAL(a, b)", ("fir", "fir", True), ("Fir", "fir", False), _GAP),
    assumed=_ORDER,
)
def string_less_than_equal(a: Value, b: Value) -> Boolean:
    """Whether `a` comes before `b` in a dictionary, or is the same."""
    return _in_order(a, b, operator.le)


@function(
    Example("STRINGGREATERTHAN(a, b)", ("firs", "fir", True), ("ash", "Elm", False), _GAP),
    assumed=_ORDER,
)
def string_greater_than(a: Value, b: Value) -> Boolean:
    """Whether `a` comes after `b` in a dictionary, where a < A < b < B."""
    return _in_order(b, a, operator.lt)


@function(
    Example("STRINGGREATERTHANEQUAL(a, b)", ("fir", "fir", True), ("fir", "Fir", False), _GAP),
    assumed=_ORDER,
)
def string_greater_than_equal(a: Value, b: Value) -> Boolean:
    """Whether `a` comes after `b` in a dictionary, or is the same."""
    return _in_order(b, a, operator.le)


@function(
    Example("DOUBLEMETAPHONE(s)", ("Smith", '["SM0","XMT"]'), ("knee", '["N","N"]'), ("", "")),
)
def double_metaphone(scope: Scope, text: Value) -> Elements:
    """Two codes for how the text sounds. Where there is no second, the first is repeated."""
    return _codes(scope, text.present_text()).list.eval(jsontext.quote(pl.element()))


@function(
    Example(
        "DOUBLEMETAPHONEEQUALS(a, b)",
        ("Smith", "Schmidt", True),
        ("barrel", "lantern", False),
        ("", "fir", False),
    )
)
def double_metaphone_equals(
    scope: Scope, a: Value, b: Value, threshold: Literal["strong", "normal", "weak"] = "normal"
) -> Boolean:
    """Whether two texts sound alike.

    `strong` needs their first codes to match, `normal` a first code to match either code of the
    other text, and `weak` any two. Null gives false.
    """
    pairs = [(0, 0), (0, 1), (1, 0), (1, 1)][: {"strong": 1, "normal": 3, "weak": 4}[threshold]]
    first, second = _codes(scope, a.text()), _codes(scope, b.text())
    alike = (first.list.get(mine) == second.list.get(theirs) for mine, theirs in pairs)
    return pl.any_horizontal(alike).fill_null(False)


def _in_order(a: Column, b: Column, holds: Callable[[pl.Expr, pl.Expr], pl.Expr]) -> pl.Expr:
    result = holds(b.present_text(), a.present_text())  # small letters have the higher code points
    for first, second in reversed(list(zip(collation(a), collation(b), strict=True))):
        result = pl.when(first != second).then(first < second).otherwise(result)
    return result


def _codes(scope: Scope, text: pl.Expr) -> pl.Expr:
    from doublemetaphone import doublemetaphone  # type: ignore[import-untyped]

    def both(word: str) -> str:
        primary, secondary = doublemetaphone(word)
        return f"{primary},{secondary or primary}"

    capitals = text.str.to_uppercase().str.replace_all("Ç", "S", literal=True)
    letters = without_accents(capitals).str.replace_all("[^A-Z ]+", "").str.strip_chars()
    return scope.bind(per_distinct(both, letters, dtype=pl.String()).str.split(","))
