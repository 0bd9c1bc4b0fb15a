"""The parameters that say what a text step matches."""

from dataclasses import dataclass

from riata.errors import RecipeError
from riata.kernel.kinds import Match
from riata.kernel.matching import Matcher
from riata.kernel.steps.registry import Shared


@dataclass(frozen=True)
class Clauses(Shared):
    """`start` and `end` are the printed dialect's bounds; the other four are the older one's."""

    on: Match | None = None
    start: Match | None = None
    include_start: bool = False
    end: Match | None = None
    include_end: bool = False
    after: Match | None = None
    from_: Match | None = None
    before: Match | None = None
    to: Match | None = None
    ignore_case: bool = False
    quote: str | None = None

    def matcher(self) -> Matcher:
        start, end = self.start or self.after or self.from_, self.end or self.before or self.to
        if not (self.on or start or end):
            raise RecipeError("the step says nothing to match", hint="Give on:, start: or end:.")
        return Matcher.of(
            self.on,
            start=start,
            end=end,
            include_start=self.include_start or self.from_ is not None,
            include_end=self.include_end or self.to is not None,
            ignore_case=self.ignore_case,
            quote=self.quote,
        )


def span(at: list[int]) -> tuple[int, int]:
    if len(at) != 2 or not 0 <= at[0] <= at[1]:
        raise RecipeError("at: takes two positions from 0, the second no less than the first")
    return at[0], at[1]
