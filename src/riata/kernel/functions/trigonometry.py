"""Trigonometry. Angles are in radians, and a number outside a function's domain gives null."""

from riata.kernel.functions.registry import Example, function
from riata.kernel.kinds import Decimal


def _example(name: str, x: float, result: float) -> Example:
    return Example(f"ROUND({name}(x), 4)", (x, result), ("", ""), ("n/a", ""))


@function(_example("SIN", 0.5, 0.4794))
def sin(x: Decimal) -> Decimal:
    """The sine."""
    return x.sin()


@function(_example("COS", 0.5, 0.8776))
def cos(x: Decimal) -> Decimal:
    """The cosine."""
    return x.cos()


@function(_example("TAN", 0.5, 0.5463))
def tan(x: Decimal) -> Decimal:
    """The tangent."""
    return x.tan()


@function(_example("ASIN", 0.5, 0.5236))
def asin(x: Decimal) -> Decimal:
    """The inverse sine, of a number from -1 to 1."""
    return x.arcsin()


@function(_example("ACOS", 0.5, 1.0472))
def acos(x: Decimal) -> Decimal:
    """The inverse cosine, of a number from -1 to 1."""
    return x.arccos()


@function(_example("ATAN", 0.5, 0.4636))
def atan(x: Decimal) -> Decimal:
    """The inverse tangent."""
    return x.arctan()


@function(_example("SINH", 0.5, 0.5211))
def sinh(x: Decimal) -> Decimal:
    """The hyperbolic sine."""
    return x.sinh()


@function(_example("COSH", 0.5, 1.1276))
def cosh(x: Decimal) -> Decimal:
    """The hyperbolic cosine."""
    return x.cosh()


@function(_example("TANH", 0.5, 0.4621))
def tanh(x: Decimal) -> Decimal:
    """The hyperbolic tangent."""
    return x.tanh()


@function(_example("ASINH", 0.5, 0.4812))
def asinh(x: Decimal) -> Decimal:
    """The inverse hyperbolic sine."""
    return x.arcsinh()


@function(_example("ACOSH", 2, 1.317))
def acosh(x: Decimal) -> Decimal:
    """The inverse hyperbolic cosine, of a number from 1 up."""
    return x.arccosh()


@function(_example("ATANH", 0.5, 0.5493))
def atanh(x: Decimal) -> Decimal:
    """The inverse hyperbolic tangent, of a number between -1 and 1."""
    return x.arctanh()


@function(_example("DEGREES", 0.5, 28.6479))
def degrees(x: Decimal) -> Decimal:
    """Radians as degrees."""
    return x.degrees()


@function(_example("RADIANS", 90, 1.5708))
def radians(x: Decimal) -> Decimal:
    """Degrees as radians."""
    return x.radians()
