"""How large a recipe may be, so that whatever walks its tree can recurse without care."""

from riata.errors import Place, RecipeError
from riata.wrangle.operators import continues_chain
from riata.wrangle.tree import Node, children

MAX_CHARACTERS = 2_000_000

# Levels of calls, arrays and operators. The left operands of `a + b + c` do not count.
MAX_NESTING = 100

# Levels with those left operands counted. Comparing two trees takes four frames a level.
MAX_DEPTH = 200


def check_size(text: str) -> None:
    if len(text) > MAX_CHARACTERS:
        raise RecipeError(
            f"the text is longer than {MAX_CHARACTERS:,} characters",
            hint="Split it into several recipes, or move long lists of values into a lookup.",
        )


def check_depth(formula: Node) -> None:
    """Refuses a formula that is past either limit on levels."""
    pending = [(formula, 0, 0)]
    while pending:
        node, nesting, depth = pending.pop()
        if nesting > MAX_NESTING:
            raise nested_too_deeply(node.place)
        if depth > MAX_DEPTH:
            raise RecipeError(
                f"the formula chains more than {MAX_DEPTH} operations",
                place=formula.place,
                hint="Put parentheses around groups of terms, or use several steps.",
            )
        for index, child in enumerate(children(node)):
            chained = index == 0 and continues_chain(node)
            pending.append((child, nesting if chained else nesting + 1, depth + 1))


def nested_too_deeply(place: Place | None) -> RecipeError:
    return RecipeError(
        f"the formula is nested more than {MAX_NESTING} levels deep",
        place=place,
        hint="Compute its inner parts in steps of their own.",
    )
