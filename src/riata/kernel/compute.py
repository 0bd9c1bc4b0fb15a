"""The operation that adds columns: all that is computed between two changes to the set of rows."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Container, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby

import polars as pl

from riata.kernel.plan import ORDINAL, Need, Operation, Rows, SortKey, Together
from riata.kernel.tally import Tally, Watch


@dataclass(frozen=True)
class Window:
    """The rows that an aggregate or a window function sees: its group, in order."""

    group: tuple[str, ...] = ()
    order: tuple[SortKey, ...] | None = None
    """None where order makes no difference. Ties, and no keys at all, mean input order."""
    text_keys: frozenset[str] = frozenset()

    @property
    def need(self) -> Need:
        if self.group:
            return Need(Together.EQUAL_KEYS, self.group)
        if self.order is None:
            return Need(Together.WHOLE_TABLE)
        return Need(Together.GLOBAL_ORDER, tuple(key.slot for key in self.order))

    def over(self, expr: pl.Expr, *, scrambled: bool) -> pl.Expr:
        order = [part for key in self.order or () for part in self._ascending(key)]
        if scrambled and self.order is not None:
            order.append(pl.col(ORDINAL))
        elif len(order) > 1:  # Polars keeps ties in order only when it sorts by a single key
            order.append(pl.row_index())
        if not self.group and not order:
            return expr
        return expr.over(list(self.group) or None, order_by=order or None, nulls_last=True)

    def _ascending(self, key: SortKey) -> list[pl.Expr]:
        """Polars takes one direction for all keys, so a descending key is turned round."""
        column = pl.col(key.slot)
        if not key.descending:
            return [column]
        number = column.rank("dense") if key.slot in self.text_keys else column.to_physical()
        return [column.is_not_null(), pl.lit(0, pl.Int128) - number]


@dataclass(frozen=True, eq=False)
class Assignment:
    slot: str
    expr: pl.Expr
    window: Window | None = None
    watch: Watch | None = None

    @cached_property
    def reads(self) -> set[str]:
        slots = set(self.expr.meta.root_names())
        if self.window:
            slots.update(self.window.group, (key.slot for key in self.window.order or ()))
        if self.watch:
            slots.add(self.watch.original)
        return slots


class Compute(Operation):
    """Grows while a recipe is planned: slots are only added, so what was asked of it stays true."""

    def __init__(self, input: Operation) -> None:
        self.inputs, self.slots = (input,), input.slots[:1]
        self.assignments: dict[str, Assignment] = {}
        self._positions: dict[str, int] = {}

    def add(self, assignment: Assignment) -> None:
        self._positions[assignment.slot] = len(self.assignments)
        self.assignments[assignment.slot] = assignment

    def needs(self) -> Collection[Need]:
        windows = {one.window.need for one in self.assignments.values() if one.window}
        return windows or [Need(Together.ANY_ROWS)]

    def requires(self, wanted: set[str]) -> Sequence[set[str]]:
        return [self.closure(wanted)[1]]

    def closure(
        self, wanted: Iterable[str], known: Container[str] = ()
    ) -> tuple[list[Assignment], set[str]]:
        """The assignments that the wanted slots depend on, and the slots that those start from."""
        needed: set[str] = set()
        given: set[str] = set()
        pending = list(wanted)
        while pending:
            slot = pending.pop()
            if slot in known or slot not in self.assignments:
                given.add(slot)
            elif slot not in needed:
                needed.add(slot)
                pending.extend(self.assignments[slot].reads)
        in_order = sorted(needed, key=self._positions.__getitem__)
        return [self.assignments[slot] for slot in in_order], given or set(self.slots)

    def apply(self, inputs: Sequence[Rows], wanted: set[str], tally: Tally | None = None) -> Rows:
        layers = in_layers(self.closure(wanted)[0])
        last_read = {
            slot: n for n, layer in enumerate(layers) for one in layer for slot in one.reads
        }
        finished = defaultdict(list)
        for slot in last_read.keys() - wanted:
            finished[last_read[slot]].append(slot)
        rows = inputs[0]
        for n, layer in enumerate(layers):
            rows = with_layer(rows, layer, tally)
            if finished[n]:
                rows = rows.then(rows.frame.drop(finished[n]))
        return rows


def with_layer(rows: Rows, layer: Iterable[Assignment], tally: Tally | None = None) -> Rows:
    columns = []
    for one in layer:
        expr = one.window.over(one.expr, scrambled=bool(rows.ordinal)) if one.window else one.expr
        columns.append(
            (tally.tap(expr, one.watch) if tally and one.watch else expr).alias(one.slot)
        )
    return rows.then(rows.frame.with_columns(columns))


def in_layers(assignments: Sequence[Assignment]) -> list[list[Assignment]]:
    """Groups assignments into as few `with_columns` calls as their dependencies allow.

    Windows go as early as they can, so that those of several steps share one partitioning. All else
    goes as late as it can, which keeps frames narrow.
    """
    phase: dict[str, int] = {}  # odd phases hold windows, even ones what lies between them
    for one in assignments:
        after = max((phase.get(slot, 0) for slot in one.reads), default=0)
        phase[one.slot] = after + after % 2 + bool(one.window)
    lead: dict[str, int] = defaultdict(int)  # layers between an assignment and its phase's end
    for one in reversed(assignments):
        for slot in one.reads:
            if phase.get(slot) == phase[one.slot]:
                lead[slot] = max(lead[slot], lead[one.slot] + 1)

    def turn(one: Assignment) -> tuple[int, int]:
        return phase[one.slot], -lead[one.slot]

    return [list(layer) for _, layer in groupby(sorted(assignments, key=turn), key=turn)]
