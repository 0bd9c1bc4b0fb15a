"""Random numbers that are the same however a run is batched, spread out or retried."""

import polars as pl

from riata.kernel.formulas import Scope
from riata.kernel.functions.registry import Example, function
from riata.kernel.kinds import Decimal, Integer, Number

# The constants of SplitMix64, whose n-th number needs none of those before it.
_INCREMENT = 0x9E3779B97F4A7C15
_ROUNDS = (30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB), (31, 1)


@function(
    Example("RAND(7) < n", (1, True), (0, False), ("", ""), ("n/a", "")),
    assumed="The numbers are not those that Dataprep gave for the same seed.",
)
def rand(scope: Scope, seed: float | None = None) -> Decimal:
    """A random number from 0 up to 1. With a seed, every run gives the same sequence."""
    return (_random_bits(scope, seed) // 2**11).cast(pl.Float64) * 2.0**-53


@function(
    Example("RANDBETWEEN(a, b)", (7, 7, 7), (2.5, 3.5, 3), ("", 9, ""), ("n/a", 9, "")),
    assumed="Null if no Integer lies between the bounds, as when the low one is the higher.",
)
def rand_between(scope: Scope, low: Number, high: Number) -> Integer:
    """A random Integer between two bounds, both included."""
    first = low.number().ceil().cast(pl.Int64, strict=False).cast(pl.Int128)
    last = high.number().floor().cast(pl.Int64, strict=False).cast(pl.Int128)
    choices = pl.when(last >= first).then(last - first + 1)
    return first + _random_bits(scope, None).cast(pl.Int128) % choices


def _random_bits(scope: Scope, seed: float | None) -> pl.Expr:
    from hashlib import blake2b

    planning = scope.planning
    stream = f"{planning.settings.seed}/{planning.new_key()}" if seed is None else str(seed)
    origin = int.from_bytes(blake2b(stream.encode(), digest_size=8).digest())
    row = scope.row_position().cast(pl.UInt64)
    bits = scope.bind(row * pl.lit(_INCREMENT, pl.UInt64) + pl.lit(origin, pl.UInt64))
    for shift, factor in _ROUNDS:
        bits = scope.bind((bits ^ (bits // 2**shift)) * pl.lit(factor, pl.UInt64))
    return bits
