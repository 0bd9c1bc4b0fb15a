"""The options that several commands share, and how their text is read."""

import glob
import os
from pathlib import Path
from typing import Annotated, Any

import typer

from riata.errors import UsageError

FlowPath = Annotated[
    Path, typer.Argument(metavar="FLOW", help="A flow folder, an export or a .wrangle file.")
]
Inputs = Annotated[
    list[str] | None,
    typer.Option(metavar="[NAME=]PATH", help="Read a dataset from here; - is standard input."),
]
Params = Annotated[
    list[str] | None, typer.Option(metavar="KEY=VALUE", help="Give a parameter a value.")
]
Format = Annotated[
    str | None,
    typer.Option(metavar="NAME", help="Input format: csv, json, parquet, excel or avro."),
]
Encoding = Annotated[
    str | None, typer.Option(metavar="NAME", help="Input encoding, if it is not UTF-8.")
]
Delimiter = Annotated[
    str | None, typer.Option(metavar="CHAR", help="What separates input cells; \\t is a tab.")
]
HeaderRow = Annotated[
    int | None, typer.Option(min=0, metavar="N", help="The row with the column names; 0 for none.")
]
Sheet = Annotated[str | None, typer.Option(metavar="NAME", help="The workbook's sheet to read.")]
Decimal = Annotated[
    str | None, typer.Option(metavar="MARK", help="The input's decimal mark: . or ,")
]


def inputs(arguments: list[str] | None) -> list[tuple[str | None, object]]:
    """A path may hold `=` too, as in `year=2026/`, so whatever exists is taken for a path."""
    found: list[tuple[str | None, object]] = []
    for argument in arguments or ():
        name, equals, path = argument.partition("=")
        if not equals or os.path.lexists(argument) or next(glob.iglob(argument), None):  # noqa: PTH207
            found.append((None, argument))
        elif not path:
            raise UsageError(f"--input {argument} has no path")
        else:
            found.append((name, os.path.expanduser(path)))  # noqa: PTH111
    return found


def params(arguments: list[str] | None) -> dict[str, str]:
    for argument in arguments or ():
        if "=" not in argument:
            raise UsageError(f"--param {argument} has no value", hint="Write it as KEY=VALUE.")
    return dict(argument.split("=", 1) for argument in arguments or ())


def reading(
    format: str | None,
    encoding: str | None,
    delimiter: str | None,
    header_row: int | None,
    sheet: str | None,
    decimal: str | None,
) -> dict[str, Any]:
    given = {
        "format": format,
        "encoding": encoding,
        "delimiter": "\t" if delimiter in ("\\t", "tab") else delimiter,
        "header": header_row,
        "sheet": sheet,
        "decimal": decimal,
    }
    return {name: value for name, value in given.items() if value is not None}
