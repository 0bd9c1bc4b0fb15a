"""What a person sees while work goes on: a bar if it takes long, and a prompt end on Ctrl-C."""

import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from riata.cli import stop_now

_QUIET_SECONDS = 0.7
_REFRESH_SECONDS = 0.1

Share = Callable[[], float]


@contextmanager
def watched() -> Iterator[Callable[[Share], None]]:
    """Gives a function that takes the way to ask how much of the input has been read."""
    sources: list[Share] = []
    done = threading.Event()
    bar = threading.Thread(target=_draw, args=(sources, done), daemon=True)
    if sys.stderr.isatty():
        bar.start()
    try:
        try:
            yield sources.append
        finally:
            done.set()
            if bar.is_alive():
                bar.join()
    except KeyboardInterrupt:
        stop_now()


def _draw(sources: list[Share], done: threading.Event) -> None:
    if done.wait(_QUIET_SECONDS):
        return
    from rich import progress
    from rich.console import Console

    with progress.Progress(
        progress.TextColumn("{task.description}"),
        progress.BarColumn(),
        progress.TaskProgressColumn(),
        progress.TimeElapsedColumn(),
        console=Console(stderr=True),
        transient=True,
        redirect_stdout=False,
    ) as bar:
        task = bar.add_task("Working", total=1 if sources else None)
        while not done.wait(_REFRESH_SECONDS):
            if sources:
                share = sources[0]()
                stage = "Reading" if share < 1 else "Finishing"
                bar.update(task, total=1, completed=min(share, 0.99), description=stage)
