"""One date for each group. Dates are compared by time, and the one picked keeps its spelling."""

from riata.kernel.column import Result
from riata.kernel.functions.registry import Example, aggregate
from riata.kernel.kinds import Date
from riata.kernel.ranking import Place, as_dates

_FIRST, _SECOND, _THIRD = "12/30/2023", "02/29/2024", "01/15/2025"


def _example(formula: str, result: str) -> Example:
    cells = _THIRD, _FIRST, _THIRD, _SECOND, "", "soon"
    return Example(formula, *((cell, result) for cell in cells))


@aggregate(_example("MINDATE(d)", _FIRST), _example("MINDATEIF(d, d > '2024-01-01')", _SECOND))
def min_date(date: Date) -> Result:
    """The earliest date."""
    return as_dates(date).least()


@aggregate(_example("MAXDATE(d)", _THIRD), _example("MAXDATEIF(d, d < '2025-01-01')", _SECOND))
def max_date(date: Date) -> Result:
    """The latest date."""
    return as_dates(date).greatest()


@aggregate(
    _example("MODEDATE(d)", _THIRD),
    _example("MODEDATEIF(d, d < '2025-01-01')", _FIRST),
    assumed="A tie goes to the earliest.",
)
def mode_date(date: Date) -> Result:
    """The commonest date."""
    return as_dates(date).commonest()


@aggregate(
    _example("KTHLARGESTDATE(d, 2)", _THIRD),
    _example("KTHLARGESTDATEIF(d, 2, d < '2025-01-01')", _FIRST),
)
def kth_largest_date(date: Date, k: Place) -> Result:
    """The k-th latest date, for k up to 1000. Repeats take a place each."""
    return as_dates(date).kth_largest(k, unique=False)


@aggregate(
    _example("KTHLARGESTUNIQUEDATE(d, 2)", _SECOND),
    _example("KTHLARGESTUNIQUEDATEIF(d, 2, d > '2024-01-01')", _SECOND),
)
def kth_largest_unique_date(date: Date, k: Place) -> Result:
    """The k-th latest different date, for k up to 1000."""
    return as_dates(date).kth_largest(k, unique=True)
