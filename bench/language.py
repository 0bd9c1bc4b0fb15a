"""Time every function and step on a million rows, against the median of its family.

    python bench/language.py [REGEX] [--rows N]

Each runs its declared example on invented rows that vary around the example's own, from a frame to
a CSV file. Window functions also run on their default frame, and both they and aggregates run on
one group and on many.
"""

import argparse
import csv
import io
import re
import statistics
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
import polars as pl

import riata
from riata.kernel.functions.registry import Function, Reach, all_functions
from riata.kernel.steps.registry import Variant, all_steps
from riata.wrangle.parser import parse_formula
from riata.wrangle.printer import print_node
from riata.wrangle.tree import Call

SLOW = 10
# splitrows is done by the reader, and udf times whatever a site has installed.
NOT_TIMED = {"splitrows", "udf", "comment"}
# These make a column for each value, or take their names from a row.
AS_GIVEN = {"pivot", "valuestocols", "onehotencode", "header", "rename"}


class Work(NamedTuple):
    family: str
    name: str
    recipe: str
    columns: dict[str, list[str]]
    sides: dict[str, dict[str, list[str]]]
    varies: bool = True


def varied(rng: np.random.Generator, cells: list[str], rows: int) -> pl.Series:
    """Mostly different values, so that doing work once for each distinct one gains little."""
    cell, noise = pl.col("cell"), pl.col("noise")
    digits = noise.cast(pl.String)
    year = (1990 + noise % 30).cast(pl.String)
    number, date = cell.str.contains(r"^-?\d+\.\d+$"), cell.str.contains(r"\b(19|20)\d\d\b")
    frame = pl.DataFrame({"cell": rng.choice(cells, rows), "noise": rng.integers(0, 10**5, rows)})
    return frame.select(
        pl.when(number)
        .then(cell + digits)
        .when(cell.str.contains(r"^\[.*[^\[]\]$"))
        .then(cell.str.strip_suffix("]") + "," + digits + "]")
        .when(date & cell.str.contains(r"^\d{4}-\d\d-\d\d"))
        .then(year + cell.str.slice(4, 4) + (10 + noise % 19).cast(pl.String) + cell.str.slice(10))
        .when(cell.str.contains(r"^[\p{L} ]{4,}$") & ~cell.is_in(["true", "false"]))
        .then(cell + digits.str.replace_many(list("0123456789"), list("abcdefghik")))
        .otherwise(cell)
    ).to_series()


def function_work(function: Function) -> Iterator[Work]:
    example = function.example
    *inputs, _ = zip(*example.rows, strict=True)
    texts = [[str(c).lower() if isinstance(c, bool) else str(c) for c in one] for one in inputs]
    columns = dict(zip(example.columns, texts, strict=True))
    formulas = {"": example.formula}
    names = [parameter.name for parameter in function.parameters]
    call = parse_formula(example.formula)
    if "before" in names and isinstance(call, Call) and call.name == function.name:
        shortened = replace(call, arguments=call.arguments[: names.index("before")])
        formulas[", default frame"] = print_node(shortened)
    order = example.over.partition("order:")[2]
    order = f"order:{order}" if order else ""
    overs = (
        {"": ""} if function.reach is Reach.ROW else {"": order, ", groups": f"group: part {order}"}
    )
    for frame, formula in formulas.items():
        for grouping, over in overs.items():
            recipe = f"derive value: {formula} {over} as: 'result'"
            if function.reach is not Reach.ROW:
                # A long list on each row would time the disk. The filter cannot move above these.
                recipe += "\nkeep row: part < 100"
            name = function.name + frame + grouping
            yield Work(function.family, name, recipe, columns, {})


def step_work(variant: Variant) -> Work:
    def columns(text: str) -> dict[str, list[str]]:
        rows = csv.reader(io.StringIO(text.replace("|", "\n")))
        return {name: cells for name, *cells in zip(*rows, strict=True)}

    example, verb = variant.example, variant.verbs[0]
    sides = {name: columns(text) for name, text in example.side_tables.items()}
    name = f"{verb} ({variant.body.__name__})"
    given = columns(example.given)
    return Work(f"{variant.family} steps", name, example.recipe, given, sides, verb not in AS_GIVEN)


def all_work() -> Iterator[Work]:
    for name, function in all_functions().items():
        if name == function.name:
            yield from function_work(function)
    for verb, variants in all_steps().items():
        if verb not in NOT_TIMED:
            yield from (step_work(variant) for variant in variants if variant.verbs[0] == verb)


def seconds(work: Work, rows: int, folder: Path) -> float:
    rng = np.random.default_rng(1)
    table = pl.DataFrame(
        {
            name or "unnamed": varied(rng, cells, rows) if work.varies else rng.choice(cells, rows)
            for name, cells in work.columns.items()
        }
    )
    if "part" in work.recipe:
        table = table.with_columns(part=rng.integers(0, rows // 10, rows))
    (folder / "r.wrangle").write_text(work.recipe)
    inputs = {"input": table, **{name: pl.DataFrame(side) for name, side in work.sides.items()}}
    start = time.perf_counter()
    riata.run(folder / "r.wrangle", inputs, to=folder / "out.csv")
    return time.perf_counter() - start


def main() -> None:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("match", nargs="?", default="", help="only these families or names")
    parser.add_argument("--rows", type=int, default=1_000_000)
    args = parser.parse_args()
    families: dict[str, dict[str, float]] = defaultdict(dict)
    with tempfile.TemporaryDirectory() as folder:
        for work in all_work():
            if re.search(args.match, f"{work.family} {work.name}"):
                families[work.family][work.name] = seconds(work, args.rows, Path(folder))
    for family, times in families.items():
        median, slowest = statistics.median(times.values()), max(times, key=times.__getitem__)
        print(f"{family}: {len(times)} timed, median {median:.2f} s, slowest {slowest}", end=" ")
        print(f"{times[slowest]:.2f} s ({times[slowest] / median:.1f}x)")
        for name, taken in times.items():
            if taken > SLOW * median:
                print(f"    over {SLOW}x: {name} {taken:.2f} s ({taken / median:.1f}x)")


if __name__ == "__main__":
    main()
