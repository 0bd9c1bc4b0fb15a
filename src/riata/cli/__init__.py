"""The command line. It translates arguments and shows reports, and holds no rules."""

import os
import signal
import sys

from riata.errors import RiataError, UsageError

_INTERRUPTED = 130


def main() -> None:
    from riata.cli.commands import app

    signal.signal(signal.SIGTERM, signal.default_int_handler)
    signal.signal(signal.SIGINT, _interrupt_once)
    try:
        app(prog_name="riata")
    except RiataError as error:
        from riata.cli.display import print_error

        print_error(error)
        sys.exit(2 if isinstance(error, UsageError) else 1)
    except KeyboardInterrupt:
        stop_now()


def stop_now() -> None:
    """Exits without waiting for Polars' threads, which may be deep in a sort."""
    print("interrupted", file=sys.stderr, flush=True)
    os._exit(_INTERRUPTED)


def _interrupt_once(*_: object) -> None:
    signal.signal(signal.SIGINT, lambda *_: None)
    raise KeyboardInterrupt
