"""What a job is asked to do, worked out from a flow and the arguments of a run."""

import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import msgspec
from msgspec.structs import replace

from riata.errors import FlowError, OutputError, UsageError, suggest
from riata.flows import graph
from riata.flows.loading import LoadedFlow, load_flow
from riata.flows.model import Dataset, FileDestination, Flow, Output
from riata.flows.parameters import fill_path, resolve_parameters
from riata.flows.reading import Reading
from riata.wrangle.tree import Name, Step, Steps, String

Inputs = Sequence[tuple[str | None, object]]
"""Paths or tables, each with the name of its dataset or None."""

_URL = re.compile(r"[A-Za-z][A-Za-z0-9+.-]+://")


@dataclass(frozen=True)
class Target:
    recipe: str
    file: FileDestination | None = None
    """With its path resolved. None for a result that stays in memory."""


@dataclass
class Job:
    loaded: LoadedFlow
    flow: Flow
    parameters: Mapping[str, str]
    given: dict[str, object] = field(default_factory=dict)
    """What replaces each dataset's location."""
    options: Mapping[str, Any] = field(default_factory=dict)
    """Reading options that override those of the given datasets, or of all if none is given."""
    targets: list[Target] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def source(self, name: str) -> object:
        """A dataset's resolved location, or the table that was given for it."""
        if name in self.given:
            given = self.given[name]
            return os.fspath(given) if isinstance(given, os.PathLike) else given
        dataset = self.flow.datasets[name]
        if dataset.location is None:
            what = "is a database table" if dataset.table or dataset.sql else "has no location"
            raise UsageError(
                f"the dataset '{name}' {what}, and this version reads only local files",
                hint=f"Pass --input '{name}=PATH'.",
            )
        return self._resolve(dataset.location)

    def reading(self, name: str, own: Reading) -> Reading:
        return replace(own, **self.options) if name in self.given or not self.given else own

    def aim_at(self, recipe: str | None, to: str | None) -> None:
        """One recipe's result, for a file or for memory."""
        file = None if to is None else FileDestination(path=to)
        self.targets = [Target(self._only_recipe(recipe), file)]

    def aim_at_outputs(self, recipe: str | None) -> bool:
        """The flow's own manual outputs. False, with a note, if they are switched off."""
        outputs = [one for one in self._outputs(recipe) if one.trigger == "manual"]
        if outputs and not self.flow.publish:
            how = "set publish: true in flow.yaml"
            how = how if self.loaded.kind == "folder" else f"run riata import, then {how}"
            self.notes.append(f"the flow's own outputs are switched off; to write them, {how}")
            return False
        for output in outputs:
            _refuse_unsupported(output)
            for file in output.files:
                path = self._resolve(file.path)
                self.targets.append(Target(output.recipe, replace(file, path=path)))
        return bool(self.targets)

    def aim_at_shadow(self, recipe: str | None, folder: Path) -> None:
        """A CSV file for each recipe that has an output, whatever and wherever that is."""
        recipes = dict.fromkeys(output.recipe for output in self._outputs(recipe))
        taken: set[str] = set()
        for name in recipes or [self._only_recipe(recipe)]:
            stem = re.sub(r"[^\w.-]+", "_", name).strip("._")[:200] or "result"
            while stem.casefold() in taken:
                stem += "_"
            taken.add(stem.casefold())
            self.targets.append(Target(name, FileDestination(path=str(folder / f"{stem}.csv"))))

    def bind(self, inputs: Inputs, recipes: Sequence[str]) -> None:
        """Points datasets at the given inputs. One without a name needs a single candidate."""
        for name, source in inputs:
            dataset = self.flow.find_dataset(name) if name else self._only_dataset(recipes)
            if dataset in self.given:
                hint = "To read several files as one, give their folder or a glob."
                raise UsageError(f"the dataset '{dataset}' is given twice", hint=hint)
            self.given[dataset] = source

    def _outputs(self, recipe: str | None) -> list[Output]:
        wanted = recipe and self._only_recipe(recipe)
        return [output for output in self.flow.outputs if wanted in (None, output.recipe)]

    def _only_recipe(self, recipe: str | None) -> str:
        """A dataset can stand in for a recipe, and gives its rows as they are read."""
        if recipe is not None:
            try:
                return self.flow.find_recipe(recipe)
            except FlowError:
                if recipe in self.flow.datasets:
                    return recipe
                raise
        last = graph.last_recipes(self.flow) if self.flow.recipes else list(self.flow.datasets)
        if not self.flow.recipes and not self.flow.datasets:
            raise FlowError("the flow is empty")
        if len(last) != 1:
            graph.upstream_of(self.flow, [] if last else self.flow.recipes)  # names a circle
            raise UsageError(
                f"the flow ends in {len(last)} recipes",
                hint=f"Choose one with --recipe: {', '.join(map(repr, last))}.",
            )
        return last[0]

    def _only_dataset(self, recipes: Sequence[str]) -> str:
        needed = [n for n in graph.upstream_of(self.flow, recipes) if n in self.flow.datasets]
        if len(needed) != 1 or needed[0] in self.given:
            raise UsageError(
                "an input needs the name of its dataset, as in --input NAME=PATH",
                hint=f"The datasets are: {', '.join(map(repr, needed or self.flow.datasets))}.",
            )
        return needed[0]

    def _resolve(self, template: str) -> str:
        location = fill_path(template, self.parameters)
        if location == "-" or _URL.match(location):
            return location
        return os.path.join(self.loaded.base, os.path.expanduser(location))  # noqa: PTH111, PTH118


def open_job(
    path: str | os.PathLike[str],
    inputs: Inputs,
    parameters: Mapping[str, object],
    options: Mapping[str, Any],
    date_order: str | None,
) -> tuple[Job, Inputs]:
    """The job without its targets, and the inputs that are still to be bound."""
    loaded = load_flow(Path(path))
    flow = loaded.flow
    if loaded.kind == "recipe":
        flow, inputs = _around_lone_recipe(flow, inputs)
    if date_order is not None:
        if date_order not in ("month-first", "day-first"):
            raise UsageError(f"the date order is month-first or day-first, not '{date_order}'")
        flow = replace(flow, date_order=date_order)
    checked = as_reading(options)
    values = resolve_parameters(flow, {key: _as_text(value) for key, value in parameters.items()})
    return Job(loaded, flow, values, options={k: getattr(checked, k) for k in options}), inputs


def as_reading(options: Mapping[str, Any]) -> Reading:
    try:
        return msgspec.convert(options, Reading)
    except msgspec.ValidationError as error:
        raise UsageError(f"a reading option is wrong: {error}") from None


def _as_text(value: object) -> str:
    return str(value).lower() if isinstance(value, bool) else str(value)


def _around_lone_recipe(flow: Flow, inputs: Inputs) -> tuple[Flow, Inputs]:
    """The first input is the recipe's own data, and the others are the tables that it names."""
    (name, recipe), *_ = flow.recipes.items()
    steps = graph.steps_of(flow, name)
    sides = list(dict.fromkeys(table for _, table, _ in graph.side_tables(steps)))
    named = [(_side_name(key, source, sides), source) for key, source in inputs[1:]]
    key, source = inputs[0] if inputs else (None, None)
    own = key or "input"
    if own in sides and own not in dict(named):  # the recipe joins its data to itself
        named.append((own, source))
    while own in sides:
        own += " (main)"
    while name in (own, *sides):
        name += ".wrangle"
    datasets = {own: Dataset(read=Reading(header=0) if _opens_with_header(steps) else Reading())}
    datasets |= {side: Dataset() for side in sides}
    flow = replace(flow, datasets=datasets, recipes={name: replace(recipe, input=own)})
    return flow, [(own, source), *named] if inputs else []


def _side_name(name: str | None, source: object, sides: Sequence[str]) -> str:
    path = Path(source) if isinstance(source, str | os.PathLike) else Path()
    for candidate in [name] if name else [path.name, path.stem]:
        if candidate in sides:
            return candidate
    shown = name or path.name
    raise UsageError(
        f"the recipe reads no table '{shown}'",
        hint=suggest(shown, sides, "tables that it names") or "It takes only one input.",
    )


def _opens_with_header(steps: Steps) -> bool:
    first = next((step for step in steps if isinstance(step, Step) and not step.disabled), None)
    if first is None or first.verb != "rename":
        return first is not None and first.verb == "header"
    return first.parameters.get("type") in ((Name("header"),), (String("header"),))


def _refuse_unsupported(output: Output) -> None:
    lacking = {
        "write to tables": output.tables,
        "run SQL scripts": output.sql_scripts,
        "append to files or number them": any(file.action != "replace" for file in output.files),
        "write folders of parts": any(not file.single_file for file in output.files),
    }
    for what, wanted in lacking.items():
        if wanted:
            raise OutputError(
                f"this version cannot {what}, as the output of '{output.recipe}' asks",
                hint="Give it one file with action: replace, or pass --to or --shadow.",
            )
