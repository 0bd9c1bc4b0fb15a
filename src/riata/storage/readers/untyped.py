"""A typed table as CSV text, for recipes that expect to find the names in their first row."""

from collections.abc import Callable
from pathlib import Path
from typing import Literal

import polars as pl

from riata.kernel.loading import as_text
from riata.storage.locations import temporary_file
from riata.storage.readers.files import File
from riata.storage.readers.table import Scan, Table
from riata.storage.readers.typed import polars_failures


def table_as_text(table: Table, scratch: Callable[[], Path], *, quoted: bool) -> File:
    """Commas, LF and every field quoted, like a converted sheet."""
    style: Literal["always", "never"] = "always" if quoted else "never"
    names = pl.DataFrame({str(n): [column.name] for n, column in enumerate(table.columns)})
    cells = [
        as_text(pl.col(str(n)), column.dtype).fill_null("").alias(str(n))
        for n, column in enumerate(table.columns)
    ]
    path = temporary_file(scratch)
    with path.open("wb") as stream, polars_failures(table.name):
        names.write_csv(stream, include_header=False, quote_style=style)
        for frame in table.batches(range(len(cells)), Scan()):
            frame.select(cells).write_csv(stream, include_header=False, quote_style=style)
    return File(table.name, path, path.stat().st_size)
