import re
from contextlib import suppress

from hypothesis import given, settings
from hypothesis import strategies as st

from riata.errors import RecipeError
from riata.wrangle.operators import BINARY
from riata.wrangle.parser import parse_formula, parse_recipe
from riata.wrangle.printer import print_node, print_recipe
from riata.wrangle.tree import (
    Alias,
    Array,
    Bool,
    Call,
    Comment,
    Name,
    Number,
    Pattern,
    Range,
    Record,
    Regex,
    Step,
    String,
    Variable,
    Wildcard,
)

FRAGMENTS = [
    *"ab1 .,:'\"`{}[]()\\/*-+$~=?!<&|\n\r\té–‘\ufeff",
    *("with:", " col: ", "//", "/*", "*/", "--", "null", "'as':", "\\u0041", "\\ud83d", "1e9"),
    *("join ", "union ", "current_dataset", " disabled: ", "a_rather_long_name_that_wraps_lines"),
]


def joined(fragments, **sizes):
    return st.lists(st.sampled_from(fragments), **sizes).map("".join)


def tuples(elements, min_size=0):
    return st.lists(elements, min_size=min_size, max_size=3).map(tuple)


texts = joined(FRAGMENTS, max_size=5) | st.text(max_size=4)
words = st.sampled_from(["col", "with", "value", "as", "row", "groupEvery", "null"])
sources = joined([*"a '\"{}*(", r"\/", r"\`", "\\\\", "[^/]", "with:"], max_size=4)
functions = st.sampled_from(["IF", "NULL", "NOT", "NEGATE", "AND", "ADD"])
operators = st.sampled_from(sorted({operator.function for operator in BINARY.values()}))


def formulas(columns):
    leaves = st.one_of(
        columns,
        st.builds(String, texts),
        st.builds(Number, st.integers() | st.floats(allow_nan=False, allow_infinity=False)),
        st.builds(Bool, st.booleans()),
        st.builds(Variable, texts),
        st.builds(Pattern, sources),
        st.builds(Regex, sources.map("x{}".format), st.sampled_from(["", "i"])),
    )
    return st.recursive(
        leaves,
        lambda inner: (
            st.builds(Call, operators, st.tuples(inner, inner))
            | st.builds(Call, functions, tuples(inner))
            | st.builds(Array, tuples(inner))
        ),
        max_leaves=8,
    )


names = st.builds(Name, texts)
items = formulas(names) | st.just(Wildcard()) | st.builds(Range, texts, texts)
plain_steps = st.builds(
    Step,
    st.sampled_from(["derive", "merge", "header"]),
    st.dictionaries(words, tuples(items, 1), max_size=3),
    st.booleans(),
)

datasets = st.shared(st.lists(texts, min_size=1, max_size=2))
qualified = names | st.builds(
    Name, texts, datasets.flatmap(lambda own: st.sampled_from([*own, "current_dataset"]))
)
dataset_items = formulas(qualified) | st.builds(Alias, texts, qualified)
records = st.builds(
    Record, st.dictionaries(words, tuples(dataset_items, 1), min_size=1, max_size=2)
)


@st.composite
def dataset_steps(draw):
    verb = draw(st.sampled_from(["join", "union"]))
    members = dataset_items | records if verb == "union" else dataset_items
    parameters = draw(st.dictionaries(words, tuples(members, 1), max_size=3))
    parameters["with"] = tuple(map(Name, draw(datasets)))
    return Step(verb, parameters, draw(st.booleans()))


comments = st.builds(Comment, texts.filter(lambda text: "\r" not in text))
recipes = tuples(plain_steps | dataset_steps() | comments)


@given(formulas(names))
def test_a_printed_formula_parses_back(formula):
    assert parse_formula(print_node(formula)) == formula


@settings(max_examples=200)
@given(recipes)
def test_a_printed_recipe_parses_back(steps):
    assert parse_recipe(print_recipe(steps)) == steps


def assert_read_or_refused(text):
    with suppress(RecipeError):
        parse_formula(text)
    try:
        steps = parse_recipe(text)
    except RecipeError as error:
        assert re.match(r"step \d+.*\n +\d+ \| ", str(error))  # noqa: PT017
    else:
        assert parse_recipe(print_recipe(steps)) == steps


@settings(max_examples=300)
@given(st.sampled_from(["", "set a: ", "union with: "]), joined(FRAGMENTS) | st.text())
def test_any_text_is_read_or_refused(opening, text):
    assert_read_or_refused(opening + text)


RECIPE = r"""// tidy
set col: a~{b c} value: IF($col > -1.5 && !x, /\d[^/]/i, `{digit}+`) ? 'y\'' : [1,2]
// disabled: drop col: *
join with: a b.csv col: x = a b.csv.y
    row: current_dataset.k == a b.csv.{k 2}
union mapping: {'as': 'x', 'sources': current_dataset.x,n.x} with: n,{m: 2}
"""


@settings(max_examples=300)
@given(
    tuples(st.tuples(st.integers(0, len(RECIPE)), st.integers(0, 3), joined(FRAGMENTS, max_size=2)))
)
def test_a_damaged_recipe_is_read_or_refused(edits):
    text = RECIPE
    for position, removed, inserted in edits:
        text = text[:position] + inserted + text[position + removed :]
    assert_read_or_refused(text)
