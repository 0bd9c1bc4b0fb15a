"""How a function is declared, and how a call finds it."""

from __future__ import annotations

import importlib
import inspect
import pkgutil
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto
from functools import cache, cached_property
from typing import TYPE_CHECKING, Any, TypeVar, get_args

import polars as pl

from riata.errors import RecipeError, suggest
from riata.kernel import functions
from riata.kernel.column import Column, Result
from riata.kernel.kinds import Boolean, Parameter, items, kind_of
from riata.kernel.types import Form
from riata.wrangle.parser import parse_recipe
from riata.wrangle.tree import Call, Name, Node, walk

if TYPE_CHECKING:
    from riata.kernel.formulas import Scope

Body = TypeVar("Body", bound=Callable[..., pl.Expr | Result | Column])
Cell = str | int | float | bool


class Reach(Enum):
    """Which rows a function looks at."""

    ROW = auto()
    GROUP = auto()
    """An aggregate: its expression reduces a group's rows to one value."""
    WINDOW = auto()
    """Its expression gives a value for each row of a group, which it sees in order."""


class Example:
    """A formula, and rows of its inputs followed by its result. Each is run as a test.

    The inputs are the formula's one-letter names in order of appearance, then those of `over`.
    An aggregate's result is repeated on each row.
    """

    def __init__(self, formula: str, *rows: tuple[Cell, ...], over: str = "") -> None:
        self.formula, self.rows, self.over = formula, rows, over

    @property
    def columns(self) -> list[str]:
        (step,) = parse_recipe(f"derive value: {self.formula} {self.over}")
        names = (node.name for node in walk(step) if isinstance(node, Name))
        return list(dict.fromkeys(name for name in names if len(name) == 1))


@dataclass(frozen=True)
class Function:
    name: str
    body: Callable[..., Any]
    example: Example
    reach: Reach
    ordered: bool
    assumed: str | None
    """What is our best reading, where the original's behaviour is not known."""
    conditional_form_of: str | None = None
    """SUMIF is SUM with a test as its last argument."""

    @property
    def family(self) -> str:
        return self.body.__module__.rpartition(".")[2]

    @property
    def summary(self) -> str:
        if self.conditional_form_of:
            return f"{self.conditional_form_of} over the rows where the test is true."
        return inspect.getdoc(self.body) or ""

    @cached_property
    def _declared(self) -> list[inspect.Parameter]:
        declared = inspect.signature(self.body).parameters.values()
        return [parameter for parameter in declared if parameter.name != "scope"]

    @cached_property
    def parameters(self) -> list[Parameter]:
        own = [
            Parameter(p.name.rstrip("_"), kind_of(p.annotation), p.default) for p in self._declared
        ]
        return [*own, Parameter("test", kind_of(Boolean))] if self.conditional_form_of else own

    @property
    def is_variadic(self) -> bool:
        """Takes any number of arguments, one by one or as a single list."""
        return any(p.kind is p.VAR_POSITIONAL for p in self._declared)

    @property
    def signature(self) -> str:
        if self.is_variadic:
            return f"{self.name}([{self.parameters[0].name}, ...])"
        return f"{self.name}({', '.join(map(_written, self.parameters))})"

    def pair(self, call: Call) -> list[tuple[Parameter, Node]]:
        """Each argument with its parameter."""
        nodes, parameters = list(call.arguments), self.parameters
        if self.is_variadic:
            nodes = list(items(nodes[0])) if len(nodes) == 1 else nodes
            parameters = parameters * max(len(nodes), 1)
        elif self.conditional_form_of and 1 < len(nodes) < len(parameters):
            skipped = parameters[len(nodes) - 1 : -1]
            parameters = [p for p in parameters if p.required or p not in skipped]
        if not sum(p.required for p in parameters) <= len(nodes) <= len(parameters):
            count = f"{len(nodes)} argument{'s' * (len(nodes) != 1)}"
            raise RecipeError(
                f"{self.name} cannot take {count}",
                hint=f"Write it as {self.signature}.",
                place=call.place,
            )
        return list(zip(parameters, nodes, strict=False))

    def apply(self, scope: Scope, call: Call) -> Result | Column:
        arguments = self.pair(call)
        if self.conditional_form_of:
            test, subject = scope.evaluate(arguments.pop()[1]).boolean(), arguments[0][1]
            column = scope.evaluate(subject)
            passing = scope.table.assign(pl.when(test).then(column.raw))
            masked = replace(column, slot=passing, constant=None, original=None)
            scope = replace(scope, known={**scope.known, id(subject): (subject, masked)})
        values = [parameter.kind.value(scope, node) for parameter, node in arguments]
        result = self.body(scope, *values) if self._takes_scope else self.body(*values)
        if not isinstance(result, pl.Expr):
            return result  # type: ignore[no-any-return]
        form = next(m for m in get_args(self.body.__annotations__["return"]) if isinstance(m, Form))
        return Result(result.cast(form.value), form)

    @property
    def _takes_scope(self) -> bool:
        return "scope" in self.body.__annotations__


_FUNCTIONS: dict[str, Function] = {}


def function(
    example: Example, *, assumed: str | None = None, also: Sequence[str] = ()
) -> Callable[[Body], Body]:
    """Declares a row-wise function, under its Python name in capitals and any names in `also`."""
    return _declare(example, Reach.ROW, ordered=False, assumed=assumed, also=also)


def aggregate(
    example: Example,
    conditional: Example | None = None,
    *,
    ordered: bool = False,
    assumed: str | None = None,
) -> Callable[[Body], Body]:
    """With a `conditional` example, also declares the form whose name ends in IF."""
    return _declare(example, Reach.GROUP, ordered=ordered, assumed=assumed, conditional=conditional)


def window(example: Example, *, assumed: str | None = None) -> Callable[[Body], Body]:
    return _declare(example, Reach.WINDOW, ordered=True, assumed=assumed)


@cache
def all_functions() -> Mapping[str, Function]:
    """By name, second spellings included."""
    for module in pkgutil.iter_modules(functions.__path__):
        importlib.import_module(f"{functions.__name__}.{module.name}")
    return _FUNCTIONS


def find_function(call: Call) -> Function:
    known = all_functions()
    if call.name not in known:
        hint = suggest(call.name, known, "functions")
        raise RecipeError(f"there is no function {call.name}", hint=hint, place=call.place)
    return known[call.name]


def _declare(
    example: Example,
    reach: Reach,
    *,
    ordered: bool,
    assumed: str | None,
    also: Sequence[str] = (),
    conditional: Example | None = None,
) -> Callable[[Body], Body]:
    def declare(body: Body) -> Body:
        name = body.__name__.replace("_", "").upper()
        declared = Function(name, body, example, reach, ordered, assumed)
        _FUNCTIONS.update(dict.fromkeys([name, *also], declared))
        if conditional:
            _FUNCTIONS[f"{name}IF"] = replace(
                declared, name=f"{name}IF", example=conditional, conditional_form_of=name
            )
        return body

    return declare


def _written(parameter: Parameter) -> str:
    if parameter.required:
        return parameter.name
    if parameter.default is None:
        return f"[{parameter.name}]"
    default = parameter.default
    plain = isinstance(default, bool) or parameter.kind.words
    return f"[{parameter.name}={str(default).lower() if plain else repr(default)}]"
