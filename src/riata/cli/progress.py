"""A bar on the terminal, for work that takes long enough to need one."""

import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

_QUIET_SECONDS = 0.7
_REFRESH_SECONDS = 0.1

Share = Callable[[], float]


@contextmanager
def watched(share_read: Share | None = None) -> Iterator[None]:
    done = threading.Event()
    bar = threading.Thread(target=_draw, args=(share_read, done), daemon=True)
    if sys.stderr.isatty():
        bar.start()
    try:
        yield
    finally:
        done.set()
        if bar.is_alive():
            bar.join()


def _draw(share_read: Share | None, done: threading.Event) -> None:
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
        task = bar.add_task("Working", total=1 if share_read else None)
        while not done.wait(_REFRESH_SECONDS):
            if share_read:
                share = share_read()
                stage = "Reading" if share < 1 else "Finishing"
                bar.update(task, completed=min(share, 0.99), description=stage)
