"""`riata.run`, which the command line calls too."""

import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from riata.errors import UsageError
from riata.runner.execution import Execution
from riata.runner.job import Inputs, Job, open_job
from riata.runner.report import Report

PathLike = str | os.PathLike[str]

_UNITS = {"": 1, "k": 10**3, "m": 10**6, "g": 10**9, "t": 10**12}
_LEAST_MEMORY = 10**7


def run(
    flow: PathLike,
    inputs: Mapping[str, object] | object | None = None,
    recipe: str | None = None,
    to: PathLike | None = None,
    params: Mapping[str, object] | None = None,
    engine: str = "local",
    profile: PathLike | None = None,
    *,
    publish: bool = False,
    shadow: PathLike | None = None,
    read: Mapping[str, Any] | None = None,
    date_order: str | None = None,
    memory: str | int | None = None,
    dry_run: bool = False,
) -> Report:
    """Runs a flow folder, a Dataprep export or a lone recipe.

    Args:
        inputs: Paths, globs, or Polars, pandas or Arrow tables, by dataset name. A single one
            needs no name where there is only one dataset.
        recipe: The recipe to run, if more than one is last.
        to: A file for its result. Without one, the result is `report.to_polars()`.
        params: Values for the flow's parameters.
        publish: Writes the flow's own manual outputs.
        shadow: A folder to write every output's result to, in place of its destinations.
        read: Reading options for the inputs, as under `read:` in flow.yaml.
        date_order: `month-first` or `day-first`, for dates that the data cannot settle.
        memory: A size such as `2GB`, past which work spills to disk.
        dry_run: Plans the job and reports on it, but computes and writes nothing.

    Raises:
        RiataError: For every expected failure. No output has been changed.
    """
    if publish and (to or shadow):
        raise UsageError("publish writes the flow's own outputs, so it takes no to or shadow")
    job = prepare(
        flow,
        as_inputs(inputs),
        recipe=recipe,
        to=to,
        params=params,
        engine=engine,
        profile=profile,
        publish=publish,
        shadow=shadow,
        read=read,
        date_order=date_order,
    )
    if publish and not job.targets[0].file:
        raise UsageError(job.notes[0] if job.notes else "the flow has no manual outputs to publish")
    return Execution(job, memory=size_in_bytes(memory)).run(dry=dry_run)


def prepare(
    flow: PathLike,
    inputs: Inputs,
    *,
    recipe: str | None = None,
    to: PathLike | None = None,
    params: Mapping[str, object] | None = None,
    engine: str = "local",
    profile: PathLike | None = None,
    publish: bool = False,
    shadow: PathLike | None = None,
    read: Mapping[str, Any] | None = None,
    date_order: str | None = None,
) -> Job:
    """With `publish`, the job aims at the flow's outputs if it has any that are switched on."""
    if engine != "local":
        raise UsageError(f"this version has only the local engine, not '{engine}'")
    if profile is not None:
        raise UsageError("this version does not profile results")
    if to is not None and shadow is not None:
        raise UsageError("--to and --shadow each say where results go", hint="Give one of them.")
    job, inputs = open_job(flow, inputs, params or {}, read or {}, date_order)
    if shadow is not None:
        job.aim_at_shadow(recipe, Path(shadow))
    elif to is not None or not (publish and job.aim_at_outputs(recipe)):
        job.aim_at(recipe, None if to is None else os.fspath(to))
    job.bind(inputs, [target.recipe for target in job.targets])
    return job


def as_inputs(inputs: object) -> Inputs:
    if isinstance(inputs, Mapping):
        return list(inputs.items())
    return [] if inputs is None else [(None, inputs)]


def size_in_bytes(size: str | int | None) -> int | None:
    if size is None:
        return None
    found = re.fullmatch(r"([0-9]{1,15}(?:\.[0-9]+)?) ?([kmgt]?)(i?)b?", str(size).strip().lower())
    if found:
        unit = 1024 ** list(_UNITS).index(found[2]) if found[3] else _UNITS[found[2]]
        if (count := int(float(found[1]) * unit)) >= _LEAST_MEMORY:
            return count
    raise UsageError(f"'{size}' is not a memory size of 10MB or more", hint="Write it like 2GB.")
