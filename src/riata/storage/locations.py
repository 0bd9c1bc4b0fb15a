"""From what a person wrote as a location to the files that it means."""

import glob
import os
import re
import shutil
import sys
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import IO, NamedTuple
from urllib.parse import unquote

from riata.errors import InputError, suggest

STANDARD_INPUT = "-"


class Found(NamedTuple):
    name: str
    """What messages and `$filepath` call the file."""
    path: Path
    """Where it can be read, as often as needed."""
    in_folder: bool = False
    """It was not asked for by name or pattern, so it may not be data at all."""


def find_files(location: str, scratch: Callable[[], Path]) -> list[Found]:
    """The files of a path, a `file://` URL, a folder or a glob, in natural order."""
    if location == STANDARD_INPUT:
        try:
            return [Found("standard input", spool(sys.stdin.buffer, scratch))]
        except OSError as error:
            raise unreadable("standard input into a temporary file", error) from error
    path = _local_path(location)
    try:
        if path.exists() or not _is_pattern(str(path)):
            found = _files_at(path, scratch)
        else:
            found = [file for match in _matches(path) for file in _files_at(match, scratch)]
    except OSError as error:
        raise unreadable(error.filename or str(path), error) from error
    if not found:
        problem = "there are no data files in" if path.is_dir() else "no file matches"
        raise InputError(f"{problem} {path}", hint="Names that start with . or _ are skipped.")
    unique = {file.name: file for file in found}  # `**` matches a folder and also its files
    return [unique[name] for name in in_natural_order(unique)]


def gathers(location: str, file: Path) -> bool:
    """Whether a folder or a glob would take in a file, once that exists."""
    path = _local_path(location)
    if location == STANDARD_INPUT or is_hidden(file.name) or path.is_file():
        return False
    if path.is_dir():
        inside = file.is_relative_to(path.resolve())
        return inside and not any(map(is_hidden, file.relative_to(path.resolve()).parts))
    return file.match(str(path))


def spool(stream: IO[bytes], scratch: Callable[[], Path]) -> Path:
    """A temporary copy of a stream that can be read only once, or only forwards."""
    path = temporary_file(scratch)
    with path.open("wb") as copy:
        shutil.copyfileobj(stream, copy)
    return path


def temporary_file(scratch: Callable[[], Path]) -> Path:
    return scratch() / f"input-{os.urandom(8).hex()}"


def is_hidden(name: str) -> bool:
    """Markers, checksums, staged outputs and Excel's lock files."""
    return name.startswith((".", "_", "~$")) and name not in (".", "..")


def in_natural_order(names: Iterable[str]) -> list[str]:
    """Sorted so that `part-2` comes before `part-10`."""

    def key(name: str) -> tuple[list[str | int], str]:
        pieces = re.split(r"([0-9]+)", name.casefold())
        return [int(piece) if n % 2 else piece for n, piece in enumerate(pieces)], name

    return sorted(names, key=key)


def unreadable(name: str, error: Exception) -> InputError:
    cause = getattr(error, "strerror", None) or str(error).partition("\n")[0]
    return InputError(f"cannot read {name}: {cause[:1].lower()}{cause[1:]}")


def _local_path(location: str) -> Path:
    if local := re.match(r"(?i)file://(?:localhost)?(?=/)", location):
        return Path(unquote(location[local.end() :]))
    if re.match(r"[A-Za-z][A-Za-z0-9+.-]+://", location):
        raise InputError(
            f"cannot read {location}: this version reads only local files",
            hint="Download the data and pass --input NAME=PATH.",
        )
    return Path(location).absolute()


def _is_pattern(text: str) -> bool:
    return any(mark in text for mark in "*?[")


def _matches(pattern: Path) -> list[Path]:
    # Folders that exist are themselves, even with brackets in their names.
    root = next(folder for folder in pattern.parents if folder.is_dir())
    relative = pattern.relative_to(root)
    spelled_out = tuple(re.split(r"[*?[]", part)[0] for part in relative.parts if is_hidden(part))
    matches = map(Path, glob.glob(str(relative), root_dir=root, recursive=True))  # noqa: PTH207
    return [
        root / match
        for match in matches
        if all(not is_hidden(part) or part.startswith(spelled_out) for part in match.parts)
    ]


def _files_at(path: Path, scratch: Callable[[], Path]) -> list[Found]:
    if path.is_file():
        return [Found(str(path), path)]
    if path.is_dir():
        return _files_under(path, frozenset())
    if not path.exists():
        raise _missing(path)
    with path.open("rb") as pipe:
        return [Found(str(path), spool(pipe, scratch))]


def _files_under(folder: Path, ancestors: frozenset[Path]) -> list[Found]:
    real = folder.resolve()
    if real in ancestors:  # a link that leads back up
        return []
    found = []
    with os.scandir(folder) as entries:
        for entry in entries:
            if is_hidden(entry.name):
                continue
            if entry.is_dir():
                found += _files_under(Path(entry), ancestors | {real})
            elif entry.is_file():
                found.append(Found(entry.path, Path(entry), in_folder=True))
            elif not Path(entry).exists():
                raise InputError(f"cannot read {entry.path}: it is a link to nothing")
    return found


def _missing(path: Path) -> InputError:
    if not path.parent.is_dir():
        return InputError(f"there is no file {path}", hint=f"There is no folder {path.parent}.")
    names = in_natural_order(each.name for each in path.parent.iterdir())
    hint = suggest(path.name, (name for name in names if not is_hidden(name)), "files there")
    return InputError(f"there is no file {path}", hint=hint)
