"""Parameters: which value wins, and how values go into a path."""

import re
from collections.abc import Mapping
from contextlib import suppress

from riata.errors import RecipeError, UsageError, suggest
from riata.flows.model import Flow, Parameter
from riata.wrangle.parser import parse_recipe
from riata.wrangle.tree import Variable, walk

_PLACEHOLDER = re.compile(r"\$\$|\$\{([^{}/]+)\}")


def resolve_parameters(flow: Flow, given: Mapping[str, str]) -> dict[str, str]:
    """Each parameter's value: the given one, else its override, else its default.

    A parameter that has none of them is left out, and fails only where it is used.
    """
    undeclared = [name for name in given if name not in flow.parameters]
    used = _used_names(flow) if undeclared else []
    for name in undeclared:
        if name not in used:
            known = dict.fromkeys([*flow.parameters, *used])
            raise UsageError(
                f"the flow has no parameter '{name}'", hint=suggest(name, known, "parameters")
            )
    values = dict(given)
    for name, parameter in flow.parameters.items():
        leader = parameter.follows or name
        candidates = (
            given.get(name),
            given.get(leader),
            parameter.override,
            flow.parameters.get(leader, Parameter()).override,
            parameter.default,
        )
        value = next((value for value in candidates if value is not None), None)
        if value is None:
            continue
        if parameter.choices and value not in parameter.choices:
            raise UsageError(
                f"'{value}' is not a choice for the parameter '{name}'",
                hint=suggest(value, parameter.choices, "choices"),
            )
        values[name] = value
    return values


def literal(text: str) -> str:
    """Text as a template that has no placeholders."""
    return text.replace("$", "$$")


def placeholders(template: str) -> list[str]:
    return [name for name in _PLACEHOLDER.findall(template) if name]


def fill_path(template: str, values: Mapping[str, str]) -> str:
    """A path or URL with its placeholders filled. Values lead only downward from their folder."""
    parts = template.split("/")
    return "/".join(_fill_part(part, values, template, index) for index, part in enumerate(parts))


def _fill_part(part: str, values: Mapping[str, str], template: str, index: int) -> str:
    names = placeholders(part)
    for name in names:
        if name not in values:
            raise UsageError(
                f"the parameter '{name}' in {template} has no value",
                hint=f"Give one with --param {name}=VALUE, or a default in flow.yaml.",
            )
    filled = _PLACEHOLDER.sub(lambda found: values[found[1]] if found[1] else "$", part)
    if not names:
        return filled
    given = ", ".join(f"{name}='{values[name]}'" for name in names)
    pieces = re.split(r"[/\\]", filled)
    # A path that opens with a placeholder and nothing else has no folder of its own yet.
    is_root = index == 0 and _PLACEHOLDER.fullmatch(part) is not None
    takes_root = index == 0 and len(pieces) > 1 and (not pieces[0] or pieces[0].endswith(":"))
    if ".." in pieces or "\0" in filled or (takes_root and not is_root):
        raise UsageError(
            f"{given} would lead {template} out of its folder",
            hint="Give a value that names something inside that folder.",
        )
    if set(pieces) <= {"", "."} and not (is_root and filled and part != template):
        raise UsageError(
            f"{given} would turn {template} into the folder above it",
            hint="Give a value that names a file or a folder.",
        )
    return filled


def _used_names(flow: Flow) -> list[str]:
    templates = [dataset.location or "" for dataset in flow.datasets.values()]
    templates += [file.path for output in flow.outputs for file in output.files]
    names = [name for template in templates for name in placeholders(template)]
    texts = [dataset.steps for dataset in flow.datasets.values()]
    texts += [recipe.text for recipe in flow.recipes.values()]
    texts += [macro.text for macro in flow.macros.values()]
    for text in texts:
        with suppress(RecipeError):  # a broken recipe fails when it is run, not here
            nodes = [node for step in parse_recipe(text) for node in walk(step)]
            names += [node.name for node in nodes if isinstance(node, Variable)]
    return names
