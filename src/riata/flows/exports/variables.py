"""An export cuts parameters out of paths and lists them apart. This puts placeholders back."""

import re
from collections.abc import Iterable
from typing import Any, Literal

from msgspec.structs import replace

from riata.flows.exports import schema
from riata.flows.exports.findings import Finding
from riata.flows.exports.secrets import is_secret_name
from riata.flows.model import Parameter
from riata.flows.parameters import literal

_KINDS: dict[str, Literal["timestamp", "date-range", "pattern"]] = {
    "timestamp": "timestamp",
    "dateRange": "date-range",
    "pattern": "pattern",
}


class Variables:
    """Gathers a flow's parameters from all the places where the export declares them."""

    def __init__(self, overrides: Iterable[schema.ParameterEdit], findings: list[Finding]) -> None:
        """Of two overrides for a name, the first wins."""
        self._findings = findings
        self._parameters: dict[str, Parameter] = {}
        self._variants: dict[tuple[str, str], str] = {}
        self._counts: dict[str, int] = {}
        self._ids: dict[str, dict[int | None, None]] = {}
        self._shadowed: dict[str, dict[str, None]] = {}
        self._overrides: dict[str, schema.ParameterEdit] = {}
        for override in overrides:
            self._overrides.setdefault(_name(override), override)

    def declare(self, raw: schema.RunParameter) -> str:
        """Takes in a parameter, and gives the name that stands for it."""
        parameter = _parameter(raw.edit.value)
        name = _name(raw.edit) or parameter.kind
        if is_secret_name(name):
            parameter = Parameter()
        variant = (name, repr(parameter))
        if variant not in self._variants:
            self._variants[variant] = self._add(name, parameter)
        self._ids.setdefault(self._variants[variant], {})[raw.id] = None
        return self._variants[variant]

    def _add(self, name: str, parameter: Parameter) -> str:
        if name not in self._parameters:
            self._parameters[name] = parameter
            return name
        if name in self._overrides and parameter.default is not None:
            self._shadowed.setdefault(name, {})[parameter.default] = None
            return name
        # Each use of a name had a default of its own, and must keep it.
        variant = name
        while variant in self._parameters:
            self._counts[name] = self._counts.get(name, 1) + 1
            variant = f"{name}_{self._counts[name]}"
        follows = name if parameter.kind == "variable" else None
        self._parameters[variant] = replace(parameter, follows=follows)
        return variant

    def template(self, text: str, parameters: Iterable[schema.RunParameter]) -> str:
        """The text with a placeholder at each place where a parameter is inserted."""
        insertions: dict[tuple[int, int, str], None] = {}
        for raw in parameters:
            is_wildcard = raw.edit.value.get("pattern") == {"wildcard": {}}
            inserted = "*" if is_wildcard else f"${{{self.declare(raw)}}}"
            for at in raw.edit.insertion_indices:
                insertions[max(at.index, 0), at.order, inserted] = None
        pieces, start = [], 0
        for index, _, inserted in sorted(insertions, key=lambda insertion: insertion[:2]):
            pieces += [literal(text[start:index]), inserted]
            start = index
        return "".join([*pieces, literal(text[start:])])

    def finish(self) -> dict[str, Parameter]:
        parameters = {}
        for name in dict.fromkeys([*self._parameters, *self._overrides]):
            override = self._overrides.get(name, schema.ParameterEdit())
            parameters[name] = parameter = replace(
                self._parameters.get(name, Parameter()),
                override=None if is_secret_name(name) else _parameter(override.value).default,
                override_id=override.id,
                shadowed_defaults=list(self._shadowed.get(name, ())),
                ids=[number for number in self._ids.get(name, ()) if number is not None],
            )
            self._report(name, parameter)
        return parameters

    def _report(self, name: str, parameter: Parameter) -> None:
        subject, give = f"parameter '{name}'", f"Give a value with --param {name}=VALUE."
        if is_secret_name(name):
            self._findings.append(Finding("secret", subject, "its value was left out", give))
        elif parameter.kind != "variable":
            message = f"it is a {parameter.kind}, which riata does not work out"
            self._findings.append(Finding("parameter", subject, message, give))
        elif parameter.default is None and parameter.override is None:
            self._findings.append(Finding("parameter", subject, "it has no value", give))
        elif parameter.follows:
            message = f"it stands for a use of '{parameter.follows}' that had another default"
            advice = f"A value given for '{parameter.follows}' counts for both."
            self._findings.append(Finding("parameter", subject, message, advice))


def _name(edit: schema.ParameterEdit) -> str:
    return re.sub(r"[{}/]", "_", edit.override_key)


def _parameter(value: dict[str, Any]) -> Parameter:
    match value:
        case {"selector": {"value": default, "choices": list(choices)}}:
            texts = [c.get("value", "") if isinstance(c, dict) else c for c in choices]
            return Parameter(default=schema.text_of(default), choices=[*map(schema.text_of, texts)])
        case {"variable": {"value": default}} | {"selector": {"value": default}}:
            return Parameter(default=schema.text_of(default))
        case {"pattern": {"string": {"value": default}}}:
            return Parameter(default=schema.text_of(default))
    for key, kind in _KINDS.items():
        if key in value:
            return Parameter(kind=kind, options=schema.flattened(value[key]))
    return Parameter(options=schema.flattened(value) if "variable" not in value else {})
