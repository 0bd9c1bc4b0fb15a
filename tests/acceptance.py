"""Running an acceptance case, and comparing tables as the cases mean them.

The cases' inputs are invented, and their expectations are model-written from the vendor's
documentation: none came from running Dataprep. `basis: inferred` marks a best reading.
"""

import csv
import gzip
import io
import json
import math
import re
from pathlib import Path
from typing import Any

import openpyxl

import riata

CASES = Path(__file__).parent / "cases"
DECIMAL = re.compile(r"-?(0|[1-9]\d{0,14})(\.\d+)?([eE][-+]?\d+)?")

Table = list[list[str]]


class Mismatch(AssertionError):
    """The product ran, and the outcome is not the expected one."""


def same_value(got: Any, want: Any) -> bool:
    """Numbers agree to nine digits and JSON by structure; long integers and codes must be equal."""
    if isinstance(got, list) and isinstance(want, list):
        return len(got) == len(want) and all(map(same_value, got, want))
    if isinstance(got, dict) and isinstance(want, dict):
        return got.keys() == want.keys() and all(same_value(got[k], want[k]) for k in got)
    a, b = (v if isinstance(v, str) else json.dumps(v) for v in (got, want))
    if a == b:
        return True
    if DECIMAL.fullmatch(a) and DECIMAL.fullmatch(b):
        whole = a.lstrip("-").isdigit() and b.lstrip("-").isdigit()
        return not whole and math.isclose(float(a), float(b), rel_tol=1e-9, abs_tol=1e-12)
    if a[:1] == b[:1] and a[:1] in ("[", "{"):
        try:
            return same_value(json.loads(a), json.loads(b))
        except ValueError:
            return False
    return False


def sort_key(row: list[str]) -> list[str]:
    return [f"{float(c):.6g}" if DECIMAL.fullmatch(c) else c.replace(" ", "") for c in row] + row


def compare(got: Table, want: Table, *, ordered: bool, exact: bool) -> None:
    if got[:1] != want[:1]:
        raise Mismatch(f"columns {got[:1]}, expected {want[0]}")
    if len(got) != len(want):
        raise Mismatch(f"{len(got) - 1} rows, expected {len(want) - 1}")
    rows = (table[1:] if ordered else sorted(table[1:], key=sort_key) for table in (got, want))
    for number, (a, b) in enumerate(zip(*rows, strict=True), 1):
        if not (a == b if exact else same_value(a, b)):
            raise Mismatch(f"row {number} is {a}, expected {b}")


def pick(table: Table, names: list[str]) -> Table:
    if absent := [name for name in names if name not in table[0]]:
        raise Mismatch(f"no column {absent} among {table[0]}")
    return [[row[table[0].index(name)] for name in names] for row in table]


def parse(text: str) -> Table:
    return [row or [""] for row in csv.reader(io.StringIO(text, newline=""))]


def load(path: Path) -> Table:
    text = path.read_bytes().decode()
    if path.name.startswith("original-output"):  # quotes doubled but never wrapped
        return [line.replace('""', '"').split(",") for line in text.splitlines()]
    return parse(text)


def write_file(path: Path, spec: dict[str, Any]) -> None:
    if "sheet" in spec:
        book = openpyxl.Workbook()
        for row in spec["sheet"]:
            book.active.append(row)
        book.save(path)
        return
    text = spec.get("text") or "".join(
        part["text"].replace("{i}", str(i))
        for part in spec["parts"]
        for i in range(1, part.get("repeat", 1) + 1)
    )
    data = text.encode(spec.get("encoding", "utf-8"))
    path.write_bytes(gzip.compress(data) if path.suffix == ".gz" else data)


def write_inputs(case: dict[str, Any], folder: Path) -> dict[str, str]:
    if "files" in case:
        for name, spec in case["files"].items():
            write_file(folder / name, spec)
        return {"input": str(folder / case.get("read", next(iter(case["files"]))))}
    tables = {"input": case["input"], **case.get("inputs", {})}
    paths = {name: folder / f"table{n}.csv" for n, name in enumerate(tables)}
    for name, text in tables.items():
        paths[name].write_bytes(text.encode())
    return {name: str(path) for name, path in paths.items()}


def check_case(case: dict[str, Any], folder: Path) -> None:
    recipe, out = folder / "recipe.wrangle", folder / "result.csv"
    recipe.write_text(case["recipe"], encoding="utf-8")
    words = case.get("error_mentions") or case.get("or_error_mentions")
    try:
        riata.run(recipe, inputs=write_inputs(case, folder), to=out)
    except riata.RiataError as error:
        if out.exists():
            raise Mismatch("the run failed but left an output") from error
        if words and all(word.lower() in str(error).lower() for word in words):
            return
        raise
    if "error_mentions" in case:
        raise Mismatch(f"the run succeeded; expected an error that mentions {words}")
    got = load(out)
    if "expect" in case:
        want = parse(case["expect"])
    else:
        columns = case["expect_columns"]
        want = [list(columns), *map(list, zip(*columns.values(), strict=True))]
        got = pick(got, want[0])
    compare(got, want, ordered=case.get("ordered", True), exact=case.get("exact", "files" in case))
