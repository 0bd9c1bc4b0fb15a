"""Computed dates as cells."""

import polars as pl

from riata.kernel.column import Column, Result
from riata.kernel.dates import DateFormat
from riata.kernel.table import Table
from riata.kernel.tally import Watch
from riata.kernel.types import datetime_type


def date_cells(
    table: Table, clock: pl.Expr, format: DateFormat, offset: pl.Expr | None = None
) -> Result:
    return Result(format.write(table.bind(clock), offset), label=datetime_type(format))


def format_after(format: DateFormat, change: str) -> DateFormat:
    clock = {"hour", "second"} if change in ("hour", "minute", "second") else set()
    return format.with_clock(format.parts | clock)


def unless(lost: pl.Expr, column: Column, value: pl.Expr, dtype: pl.DataType, why: str) -> pl.Expr:
    """A column's values, without those that are `lost`, which the run's report counts."""
    table = column.table
    value = table.bind(value)
    watch = Watch(table.slot_of(value), dtype, table.planning.loss(column.name, why))
    return pl.col(table.assign(pl.when(~lost.fill_null(False)).then(value), watch=watch))
