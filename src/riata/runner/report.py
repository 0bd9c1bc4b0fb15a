"""What a run did."""

from __future__ import annotations

from dataclasses import asdict, dataclass, field
from typing import TYPE_CHECKING, Any

from riata.errors import UsageError

if TYPE_CHECKING:
    import polars as pl


@dataclass(frozen=True)
class InputReport:
    dataset: str
    location: str
    rows: int | None
    """None after a dry run."""
    notes: list[str]
    """What the reader settled or skipped."""


@dataclass(frozen=True)
class OutputReport:
    recipe: str
    location: str | None
    """None for a result that was only shown or returned."""
    rows: int | None
    columns: list[str]
    replaces: bool = False


@dataclass(frozen=True)
class LostCells:
    """Cells that held something, but that a step had to treat as missing."""

    recipe: str
    step: int
    """0 where it was the output's format."""
    column: str
    """Empty for a value inside a formula."""
    reason: str
    cells: int
    examples: list[str]


@dataclass(frozen=True)
class Report:
    flow: str
    inputs: list[InputReport]
    outputs: list[OutputReport]
    lost: list[LostCells]
    notes: list[str]
    seconds: float
    result: pl.DataFrame | None = field(default=None, repr=False, compare=False)

    @property
    def rows_in(self) -> int:
        return sum(one.rows or 0 for one in self.inputs)

    @property
    def rows_out(self) -> int:
        return sum(one.rows or 0 for one in self.outputs)

    def to_polars(self) -> pl.DataFrame:
        """The result of a run that wrote nowhere."""
        if self.result is None:
            raise UsageError(
                "this run kept no result in memory", hint="Run it without `to` and `publish`."
            )
        return self.result

    def to_dict(self) -> dict[str, Any]:
        """Ready for JSON."""
        return {
            "flow": self.flow,
            "inputs": [asdict(one) for one in self.inputs],
            "outputs": [asdict(one) for one in self.outputs],
            "lost": [asdict(one) for one in self.lost],
            "notes": self.notes,
            "seconds": round(self.seconds, 3),
        }
