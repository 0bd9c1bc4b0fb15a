"""Running a job: plan, compute into staged files, plan again if a guess was wrong, then commit."""

import random
import shutil
import signal
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import polars as pl

from riata.engines import local
from riata.errors import OutputError, RiataError
from riata.flows import graph
from riata.kernel.faults import unpacked
from riata.kernel.lowering import Request
from riata.kernel.recipes import check_recipe
from riata.kernel.rendering import Rendering, render
from riata.kernel.source import Replan
from riata.kernel.tally import Tally
from riata.runner.job import Job, Target
from riata.runner.planner import Planner, settings_of
from riata.runner.report import LostCells, OutputReport, Report
from riata.runner.sources import Sources
from riata.storage.staging import StagedFile
from riata.storage.writers import named, writer_for

# Each attempt after the first learns all that it can, so real jobs need two or three at most.
_MAX_ATTEMPTS = 50
_LARGE_BYTES = 20 << 20


class _Delivery:
    """One target's way out of the engine."""

    def __init__(self, target: Target, preview: int | None) -> None:
        self.recipe, self._preview = target.recipe, preview
        self._writer = writer_for(target.file) if target.file else None
        self.file = StagedFile(target.file.path) if target.file else None
        self.replaces = bool(self.file and not self.file.is_stream and self.file.target.exists())
        self.names: list[str] = []
        self._batches: list[int] = []

    @property
    def rendering(self) -> Rendering:
        return self._writer.rendering if self._writer else "text" if self._preview else "typed"

    def sink(self, scratch: Callable[[], Path]) -> local.Sink:
        batches = self._batches = []
        path = self.file.begin(scratch) if self.file else None

        def count(batch: pl.DataFrame) -> pl.DataFrame:
            batches.append(batch.height)
            return batch

        def sink(rows: pl.LazyFrame) -> pl.LazyFrame:
            rows = rows.map_batches(count, streamable=True, validate_output_schema=False)
            if self._writer and path:
                return self._writer.sink(rows, self.names, path)
            if self._preview:  # not `head`, which would stop before all the data has had its say
                rows = rows.with_row_index().filter(pl.col("index") < self._preview).drop("index")
            return named(rows, self.names)

        return sink

    def report(self, *, counted: bool) -> OutputReport:
        location = self.file.location if self.file else None
        rows = sum(self._batches) if counted else None
        return OutputReport(self.recipe, location, rows, self.names, self.replaces)


class Execution:
    def __init__(self, job: Job, *, memory: int | None = None, preview: int | None = None) -> None:
        """With `preview`, a result that stays in memory is only so many rows, as text."""
        self._job, self._memory = job, memory
        self._settings = settings_of(job, seed=random.getrandbits(63))
        self._deliveries = [_Delivery(target, preview) for target in job.targets]
        self._sources = Sources(job, self._scratch)
        self._folder: Path | None = None
        self._disproved: set[str] = set()
        files = [one.file.target for one in self._deliveries if one.file and not one.file.is_stream]
        for path in {path for path in files if files.count(path) > 1}:
            raise OutputError(f"two outputs would both write {path}")

    def progress(self) -> float:
        """The share of the inputs that the current pass has read. Any thread may ask."""
        return self._sources.share_read()

    def run(self, *, dry: bool = False) -> Report:
        started = time.perf_counter()
        try:
            self._check()
            with local.memory_budget(self._memory):
                planner, tally, frames = self._compute(dry=dry)
            if not dry:
                self._commit()
            lost = [
                LostCells(
                    loss.recipe, loss.step, loss.column, loss.reason, lost.cells, lost.examples
                )
                for loss, lost in sorted(tally.losses.items())
            ]
            return Report(
                self._job.flow.name,
                self._sources.reports(counted=not dry),
                [delivery.report(counted=not dry) for delivery in self._deliveries],
                lost,
                [*planner.planning.notes, *self._job.notes],
                time.perf_counter() - started,
                frames[0] if frames and not self._deliveries[0].file else None,
            )
        finally:
            self._clean_up()

    def _check(self) -> None:
        """Faults that show without any data come first, before a file is looked for."""
        flow = self._job.flow
        for name in graph.upstream_of(flow, (one.recipe for one in self._deliveries)):
            for fault in check_recipe(name, graph.steps_of(flow, name), self._settings):
                raise fault

    def _compute(self, *, dry: bool) -> tuple[Planner, Tally, list[pl.DataFrame]]:
        for attempt in range(_MAX_ATTEMPTS):
            planner = Planner(
                self._job, self._settings, self._sources.open, local.query, set(self._disproved)
            )
            # A second surprise suggests more to come, so later attempts run on and gather them.
            tally = Tally(stop_when_disproved=attempt == 0)
            try:
                with unpacked():
                    requests = self._plan(planner)
                    self._refuse_feedback()
                    frames = [] if dry else self._execute(requests, tally)
                if not tally.disproved:
                    return planner, tally, frames
            except Replan:
                pass
            except (pl.exceptions.PolarsError, pl.exceptions.PanicException) as error:
                raise RiataError(f"the engine failed: {str(error).splitlines()[0]}") from error
            self._disproved |= tally.disproved
        raise RiataError("the inputs keep changing while they are read")

    def _plan(self, planner: Planner) -> list[Request]:
        planner.plan(delivery.recipe for delivery in self._deliveries)
        rendered: dict[tuple[str, Rendering], Request] = {}
        for delivery in self._deliveries:
            table, key = planner.table(delivery.recipe), (delivery.recipe, delivery.rendering)
            delivery.names = [column.name for column in table.columns]
            if key not in rendered:
                planner.planning.enter(delivery.recipe, 0)
                rendered[key] = render(table, delivery.rendering, self._job.flow.trailing_zeros)
        return [rendered[delivery.recipe, delivery.rendering] for delivery in self._deliveries]

    def _refuse_feedback(self) -> None:
        """A result among the files of its own input would be read again by the next run."""
        for file in (one.file for one in self._deliveries if one.file and not one.file.is_stream):
            if dataset := self._sources.gathering(file.target):
                raise OutputError(
                    f"{file.location} would be one of the files of the dataset '{dataset}'",
                    hint="Write it to another folder.",
                )

    def _execute(self, requests: list[Request], tally: Tally) -> list[pl.DataFrame]:
        sinks = [delivery.sink(self._scratch) for delivery in self._deliveries]
        try:
            return local.execute(
                list(zip(requests, sinks, strict=True)),
                tally,
                large=self._sources.size() > _LARGE_BYTES,
            )
        except OSError as error:  # readers raise InputError, so this is a full disk or the like
            file = next((one.file for one in self._deliveries if one.file), None)
            failure = file.failure(error) if file else OutputError(str(error))
            failure.hint = "If that place has room, the folder that TMPDIR names may have none."
            raise failure from error

    def _commit(self) -> None:
        files = [delivery.file for delivery in self._deliveries if delivery.file]
        with _uninterrupted():
            for file in files:
                if not file.is_stream:
                    file.commit()
        for file in files:
            if file.is_stream:  # may block on its reader, so it must stay interruptible
                file.commit()

    def _scratch(self) -> Path:
        if self._folder is None:
            self._folder = Path(tempfile.mkdtemp(prefix="riata-"))
        return self._folder

    def _clean_up(self) -> None:
        while True:
            try:
                with _uninterrupted():
                    self._sources.close()
                    for delivery in self._deliveries:
                        if delivery.file:
                            delivery.file.discard()
                    if self._folder:
                        shutil.rmtree(self._folder, ignore_errors=True)
                return
            except KeyboardInterrupt:  # during a query, one Ctrl-C is raised twice
                continue


@contextmanager
def _uninterrupted() -> Iterator[None]:
    """Lets a few quick file operations finish, whatever signal comes meanwhile."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    numbers = [n for n in (signal.SIGINT, signal.SIGTERM) if callable(signal.getsignal(n))]
    handlers = [signal.signal(number, lambda *_: None) for number in numbers]
    try:
        yield
    finally:
        for number, handler in zip(numbers, handlers, strict=True):
            signal.signal(number, handler)
