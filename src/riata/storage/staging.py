"""A file is written beside its target and then renamed, so the target is whole or untouched."""

import io
import os
import re
import shutil
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from riata.errors import OutputError
from riata.storage.writers import STANDARD_OUTPUT

_DESCRIPTOR = re.compile(r"/dev/std(?:out|err)|/(?:dev|proc/self)/fd/[0-9]+")


class StagedFile:
    def __init__(self, location: str) -> None:
        if re.match(r"[A-Za-z][A-Za-z0-9+.-]+://", location):
            raise OutputError(
                f"cannot write {location}: this version writes only local files",
                hint="Pass --to PATH, or change the path in flow.yaml.",
            )
        self.location = location
        self.target = Path(location)
        self._folder: Path | None = None
        self._new_parents: list[Path] = []
        try:
            location.encode()  # Polars takes only paths that are text
            if self.target.is_dir():
                raise OutputError(f"cannot write {location}: it is a folder", hint="Name a file.")
            # Standard output, pipes and devices cannot be renamed onto, so they get a copy.
            self.is_stream = (
                location == STANDARD_OUTPUT
                or bool(_DESCRIPTOR.fullmatch(location))
                or (self.target.exists() and not self.target.is_file())
            )
            self.target = self.target if self.is_stream else self.target.resolve()
        except (OSError, RuntimeError, ValueError) as error:
            raise self.failure(error) from error

    def begin(self, scratch: Callable[[], Path]) -> Path:
        """Where to write. A write that outlives `discard` finds its folder gone."""
        self.discard()
        beside = scratch() if self.is_stream else self.target.parent
        self._folder = beside / f".riata-{os.urandom(6).hex()}"
        try:
            self._new_parents = [folder for folder in self._folder.parents if not folder.exists()]
            self._folder.mkdir(parents=True, mode=0o700)
        except OSError as error:
            raise self.failure(error) from error
        return self._folder / "result"

    def commit(self) -> None:
        assert self._folder
        staged = self._folder / "result"
        try:
            if self.is_stream:
                self._copy_out(staged)
                return
            if self.target.exists():
                shutil.copymode(self.target, staged)
            staged.replace(self.target)
        except BrokenPipeError:
            raise
        except OSError as error:
            raise self.failure(error) from error

    def discard(self) -> None:
        if self._folder:
            shutil.rmtree(self._folder, ignore_errors=True)
            self._folder = None
            with suppress(OSError):  # one that holds the result, or anything else, stays
                for folder in self._new_parents:
                    folder.rmdir()

    def failure(self, error: Exception) -> OutputError:
        cause = getattr(error, "strerror", None) or str(error).partition("\n")[0]
        return OutputError(f"cannot write {self.location}: {cause[:1].lower()}{cause[1:]}")

    def _copy_out(self, staged: Path) -> None:
        with staged.open("rb") as result:
            if self.location == STANDARD_OUTPUT and not hasattr(sys.stdout, "buffer"):
                shutil.copyfileobj(io.TextIOWrapper(result, "utf-8", newline=""), sys.stdout)
            elif self.location == STANDARD_OUTPUT:
                sys.stdout.flush()
                shutil.copyfileobj(result, sys.stdout.buffer)
                sys.stdout.buffer.flush()
            else:
                with self.target.open("ab") as stream:
                    shutil.copyfileobj(result, stream)
