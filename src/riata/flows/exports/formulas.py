"""The values in an export's steps, as nodes of the syntax tree."""

import json
import math
import re
from collections.abc import Mapping
from typing import Any

from riata.flows.exports.arguments import Untranslatable, in_wrangle_order
from riata.wrangle.tree import (
    CURRENT_DATASET,
    Array,
    Bool,
    Call,
    Name,
    Node,
    Number,
    Pattern,
    Range,
    Record,
    Regex,
    String,
    Variable,
    Wildcard,
)

MISSING_TABLE = "MISSING"
COLUMN_KEYS = frozenset({"kind", "type", "value", "relation", "as", "annotations"})
NULL = Call("NULL")

_ROW_VARIABLES = ("sourcerownumber", "filepath")


def items_of(raw: Any, sides: Mapping[str, str] | None = None) -> tuple[Node, ...]:
    """A parameter's value as the items of a comma-separated list."""
    node = node_of(raw, sides)
    return node.items if isinstance(node, Array) else (node,)


def node_of(raw: Any, sides: Mapping[str, str] | None = None) -> Node:
    """`sides` gives the flow's name for each side table of a join, a lookup or a union."""
    match raw:
        case {"kind": "constant", "type": str(kind)}:
            return _constant(kind, raw.get("value"))
        case {"kind": "column", "type": "Wildcard"}:
            return Wildcard()
        case {"kind": "column", "type": "ColumnRange", "value": [str(first), str(last)]}:
            return Range(first, last)
        case {"kind": "column", "value": str(name)}:
            if sides is None:
                return Name(name)
            # Only side tables have dependable names: any other relation is the current table.
            return Name(name, sides.get(str(raw.get("relation")), CURRENT_DATASET))
        case {"kind": "table", "value": str(name)}:
            return Name((sides or {}).get(name, MISSING_TABLE))
        case {"kind": "variable", "value": str(name)}:
            return Variable(name)
        case {"kind": "bundle" | "enumerable", "value": str(word)}:
            return Name(word)
        case {"kind": "array" | "matrix", "value": list(members)}:
            return Array(tuple([node_of(member, sides) for member in members]))
        case {"kind": "map", "value": dict(fields)}:
            return Record({key: items_of(fields[key], sides) for key in sorted(fields)})
        case {"kind": "func", "type": str(function)}:
            return _call(function, raw.get("parameters", {}), sides)
        case {"kind": str(kind)}:
            raise Untranslatable(f"it holds an unknown form of {kind}")
    raise Untranslatable("it holds a value that is not part of a formula")


def _call(function: str, parameters: Any, sides: Mapping[str, str] | None) -> Node:
    if not isinstance(parameters, dict):
        raise Untranslatable(f"the arguments of {function} have no names")
    if function.lower() in _ROW_VARIABLES and not parameters:
        return Variable(function.lower())
    arguments = {name: node_of(raw, sides) for name, raw in parameters.items()}
    name = function.upper()
    ordered = in_wrangle_order(name, arguments)
    if name == "ARRAYSTOMAP" and len(ordered) == 3:
        # An export records each value of such an object as an Array, and goes on to flatten it.
        ordered = (*ordered, Bool(True))
    return Call(name, ordered)


def _constant(kind: str, value: Any) -> Node:
    match kind, value:
        case _, None:
            return NULL
        case "Pattern", str():
            return Pattern(_escaped(value, "`"))
        case "Regex" | "RegExp", str():
            written = re.fullmatch(r"/(.+)/([gim]*)", value)
            source, flags = written.groups() if written else (value, "")
            return Regex(_escaped(source, "/"), flags)
        case "String", str():
            return String(value)
        case "Bool", bool():
            return Bool(value)
        case "Integer" | "Float", int() | float() if not isinstance(value, bool):
            if isinstance(value, int) or math.isfinite(value):
                return Number(value)
    raise Untranslatable(f"it holds an unknown form of {kind} constant")


def _escaped(source: str, delimiter: str) -> str:
    """The source with a backslash before whatever would end it or its line."""
    escapes = {delimiter: "\\" + delimiter, "\n": "\\n", "\r": "\\r"}
    return re.sub(r"(?s)\\.|.", lambda found: escapes.get(found[0], found[0]), source)


def outline(raw: Any) -> str:
    """A task or a value as exported, short enough for a person to rewrite it from."""
    return json.dumps(_unwrapped(raw), ensure_ascii=False)


def _unwrapped(raw: Any) -> Any:
    match raw:
        case {"type": str(name), "parameters": dict(parameters)}:
            return {name: _unwrapped(parameters)}
        case {"kind": "column" | "variable" as kind, "value": value}:
            return {kind: value} | {key: raw[key] for key in raw if key not in COLUMN_KEYS}
        case {"kind": _, "value": value}:
            return _unwrapped(value)
        case dict():
            return {key: _unwrapped(value) for key, value in raw.items()}
        case list():
            return [_unwrapped(item) for item in raw]
    return raw


def strings_in(items: tuple[Node, ...]) -> list[str]:
    return [item.value for item in items if isinstance(item, String)]


def names_in(items: tuple[Node, ...]) -> list[str]:
    return [item.name for item in items if isinstance(item, Name)]
