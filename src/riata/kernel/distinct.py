"""The one way that Python runs on cells: once for each distinct value in a batch."""

from collections.abc import Callable
from typing import Any

import polars as pl

from riata.kernel.faults import carried


def per_distinct(function: Callable[..., Any], *cells: pl.Expr, dtype: pl.DataType) -> pl.Expr:
    """`function` applied to the cells of each row, or null where the first of them is null."""

    def on_batch(batch: pl.Series) -> pl.Series:
        rows = batch.struct.unnest()
        distinct = rows.drop_nulls("0").unique()
        if distinct.is_empty():
            return pl.Series(dtype=dtype).clear(len(batch))
        results = pl.Series("result", [function(*row) for row in distinct.iter_rows()], dtype)
        answered = rows.join(
            distinct.with_columns(results),
            on=rows.columns,
            how="left",
            nulls_equal=True,
            maintain_order="left",
        )
        return answered["result"]

    together = pl.struct(cell.alias(str(position)) for position, cell in enumerate(cells))
    return together.map_batches(carried(on_batch), dtype, is_elementwise=True)
