import pytest

from riata.flows.parsing_steps import fold
from riata.flows.reading import Reading
from riata.wrangle.parser import parse_recipe
from riata.wrangle.tree import Comment

ROWS = r"splitrows col: column1 on: '\n'"
QUOTED_ROWS = ROWS + r" quote: '\"' quoteEscapeChar: '\"'"
SPLIT = "split type: on col: column1 on: ';' limit: 2"
QUOTED_SPLIT = SPLIT + r" quote: '\"'"
UNDOUBLE = r"""replace type: on col: * with: '\"' on: '\"\"' global: true"""
UNWRAP = """replacepatterns col: * with: '' on: `{start}"|"{end}` global: true"""
TRIM = (
    """set col: * value: IF(STARTSWITH(TRIM($col), '"', false)"""
    """ && ENDSWITH(TRIM($col), '"', false),"""
    """ SUBSTITUTE(TRIM($col), `{start}"|"{end}`, '', false), $col)"""
)

CELLS = {"format": "csv", "delimiter": ";", "width": 3}
LINES = {"format": "lines"}
BARE_LINES = {"format": "lines", "quote": ""}


@pytest.mark.parametrize(
    ("lines", "options", "count"),
    [
        ([QUOTED_ROWS, QUOTED_SPLIT, UNDOUBLE, UNWRAP, "header"], CELLS, 4),
        ([QUOTED_ROWS, QUOTED_SPLIT, UNWRAP, UNDOUBLE], CELLS, 4),
        ([QUOTED_ROWS, QUOTED_SPLIT, UNDOUBLE, TRIM], CELLS, 4),
        ([ROWS, SPLIT, UNWRAP], {**CELLS, "quote": ""}, 2),
        ([ROWS, SPLIT + " as: 'column2','column3','column4'"], {**CELLS, "quote": ""}, 2),
        (
            [r"splitrows col: column1 on: '\r\n'", r"splitpatterns col: column1 on: `\t`"],
            {"format": "csv", "delimiter": "\t", "width": 2, "quote": ""},
            2,
        ),
        ([ROWS, "header"], BARE_LINES, 1),
        ([ROWS + r""" quote: '"' quoteEscapeChar: '\\'"""], {**LINES, "escape": "\\"}, 1),
        (["splitrows col: column1 on: '~'", SPLIT], {**BARE_LINES, "line_end": "~"}, 1),
        # A native read would take away quotes that these steps leave in the values.
        ([QUOTED_ROWS, QUOTED_SPLIT], LINES, 1),
        ([QUOTED_ROWS, QUOTED_SPLIT, UNWRAP], LINES, 1),
        ([QUOTED_ROWS, QUOTED_SPLIT, UNDOUBLE.replace("*", "column2"), UNWRAP], LINES, 1),
        ([QUOTED_ROWS, QUOTED_SPLIT, UNDOUBLE, UNWRAP.replace("true", "false")], LINES, 1),
        # Rows and cells disagree on whether quotes count.
        ([QUOTED_ROWS, SPLIT], LINES, 1),
        ([ROWS, QUOTED_SPLIT, UNDOUBLE, UNWRAP], BARE_LINES, 1),
        ([ROWS, SPLIT + " as: 'a','b','c'"], BARE_LINES, 1),
        ([ROWS, SPLIT + " after: 'x'"], BARE_LINES, 1),
        ([ROWS, "split col: column1 on: ', '"], BARE_LINES, 1),
        ([ROWS, "split col: column1 on: `#`"], BARE_LINES, 1),
        ([ROWS, "split col: column1 on: 'x' ignoreCase: true"], BARE_LINES, 1),
    ],
)
def test_folding(lines, options, count):
    steps = parse_recipe("\n".join(lines))
    reading, remaining = fold(steps, Reading(format="text", encoding="latin-1"))
    assert reading == Reading(encoding="latin-1", header=0, blank_rows="keep", **options)
    assert [type(step) for step in remaining[:count]] == [Comment] * count
    assert remaining[count:] == steps[count:]


def test_steps_keep_their_numbers_and_places():
    steps = parse_recipe(f"//rows\n{ROWS}\n//cells\n{SPLIT}\nheader")
    _, remaining = fold(steps, Reading())
    assert [type(step).__name__ for step in remaining] == ["Comment"] * 4 + ["Step"]
    assert [step.place.line for step in remaining] == [1, 2, 3, 4, 5]


def test_a_recipe_without_parsing_steps_is_left_alone():
    steps = parse_recipe(f"header\n{ROWS}")
    assert fold(steps, Reading()) == (Reading(), steps)


def test_a_splitrows_that_cannot_fold_gets_the_raw_text():
    steps = parse_recipe("splitrows col: column1 on: `{digit}`")
    assert fold(steps, Reading()) == (Reading(format="text"), steps)
