"""The syntax tree that both text dialects and an export's steps turn into."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

from riata.errors import Place

CURRENT_DATASET = "current_dataset"


@dataclass(frozen=True, slots=True)
class Node:
    """Trees compare by meaning: where a node was written is not part of it."""

    place: Place | None = field(default=None, compare=False, repr=False, kw_only=True)


@dataclass(frozen=True, slots=True)
class String(Node):
    value: str


@dataclass(frozen=True, slots=True)
class Number(Node):
    """A number with its sign: `-3` is one node, not a negation."""

    value: int | float


@dataclass(frozen=True, slots=True)
class Bool(Node):
    value: bool


@dataclass(frozen=True, slots=True)
class Pattern(Node):
    """What stands between backticks, escapes and all."""

    source: str


@dataclass(frozen=True, slots=True)
class Regex(Node):
    """What stands between slashes, escapes and all."""

    source: str
    flags: str = ""


@dataclass(frozen=True, slots=True)
class Name(Node):
    """A column, a dataset or a bare word such as `day`: the parameter decides which."""

    name: str
    dataset: str | None = None


@dataclass(frozen=True, slots=True)
class Wildcard(Node):
    """`*`: all columns."""


@dataclass(frozen=True, slots=True)
class Range(Node):
    """`first~last`: the columns between two, inclusive."""

    first: str
    last: str


@dataclass(frozen=True, slots=True)
class Variable(Node):
    """`$col`, `$sourcerownumber`, `$filepath` or a flow parameter, without the dollar."""

    name: str


@dataclass(frozen=True, slots=True)
class Call(Node):
    """A function, named in capitals. Operators are calls too: `a + b` is ADD, `-a` NEGATE."""

    name: str
    arguments: tuple[Node, ...] = ()


@dataclass(frozen=True, slots=True)
class Array(Node):
    items: tuple[Node, ...]


@dataclass(frozen=True, slots=True)
class Alias(Node):
    """`name = dataset.column`, one column of a join's result."""

    name: str
    source: Name


@dataclass(frozen=True, slots=True)
class Record(Node):
    """`{'as': 'x', 'sources': a.x,b.x}`, one column of a union's result."""

    fields: Mapping[str, tuple[Node, ...]]


@dataclass(frozen=True, slots=True)
class Step(Node):
    """A verb in lower case. Each parameter holds the items of a comma-separated list."""

    verb: str
    parameters: Mapping[str, tuple[Node, ...]]
    disabled: bool = False


@dataclass(frozen=True, slots=True)
class Comment(Node):
    """A step that does nothing. It counts when steps are numbered, as it did in Dataprep."""

    text: str


Steps = tuple[Step | Comment, ...]


def children(node: Node) -> tuple[Node, ...]:
    match node:
        case Call(arguments=items) | Array(items=items):
            return items
        case Alias(source=source):
            return (source,)
        case Record(fields=lists) | Step(parameters=lists):
            return tuple(item for items in lists.values() for item in items)
    return ()


def walk(node: Node) -> Iterator[Node]:
    """The node and everything under it, in written order."""
    pending = [node]
    while pending:
        node = pending.pop()
        yield node
        pending.extend(reversed(children(node)))
