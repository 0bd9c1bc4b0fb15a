"""The readers of a job, which stay open however often it is planned."""

from collections.abc import Callable
from pathlib import Path

import polars as pl

from riata.errors import InputError, RiataError
from riata.flows.reading import Reading
from riata.runner.job import Job
from riata.runner.report import InputReport
from riata.storage.locations import STANDARD_INPUT, find_files, gathers
from riata.storage.readers import Reader, open_files, open_frame


class Sources:
    def __init__(self, job: Job, scratch: Callable[[], Path]) -> None:
        self._job, self._scratch = job, scratch
        self._readers: dict[tuple[str, Reading], Reader] = {}

    def open(self, name: str, reading: Reading) -> Reader:
        if (name, reading) not in self._readers:
            try:
                self._readers[name, reading] = self._open(self._job.source(name), reading)
            except InputError as error:
                error.message = f"dataset '{name}': {error.message}"
                error.hint = error.hint and error.hint.replace("NAME=PATH", f"'{name}=PATH'")
                raise
        return self._readers[name, reading]

    def is_at_hand(self, name: str) -> bool:
        try:
            location = str(self._job.source(name))
            return location != STANDARD_INPUT and bool(find_files(location, self._scratch))
        except RiataError:
            return False

    def gathering(self, path: Path) -> str | None:
        """The dataset whose folder or glob would take in this file, if any."""
        sources = {name: self._job.source(name) for name, _ in self._readers}
        return next(
            (n for n, s in sources.items() if isinstance(s, str) and gathers(s, path)), None
        )

    def size(self) -> int:
        return sum(reader.size for reader in list(self._readers.values()))

    def share_read(self) -> float:
        return sum(reader.position for reader in list(self._readers.values())) / max(self.size(), 1)

    def reports(self, *, counted: bool) -> list[InputReport]:
        reports = []
        for (name, _), reader in self._readers.items():
            source = self._job.source(name)
            location = source if isinstance(source, str) else "(in memory)"
            rows = reader.rows_read if counted else None
            reports.append(InputReport(name, location, rows, reader.notes))
        return reports

    def close(self) -> None:
        for reader in self._readers.values():
            reader.close()

    def _open(self, source: object, reading: Reading) -> Reader:
        if isinstance(source, str):
            return open_files(source, reading, self._scratch)
        reader = open_frame(source)
        if reading.header != 0 and reading.format not in ("lines", "text"):
            return reader
        # The recipe parses its input itself, so the table has to be read as a file would be.
        names = {str(n): column.name for n, column in enumerate(reader.columns)}
        path = self._scratch() / f"table-{len(self._readers)}.parquet"
        rows: pl.LazyFrame = reader.scan(list(names))
        rows.rename(names).sink_parquet(path)
        return open_files(str(path), reading, self._scratch)
