"""Array and object functions at their edges, and against plain Python."""

import itertools
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from riata.errors import RecipeError
from tests.running import results, run, run_report, spelled

ID = 9007199254740993  # no double holds it
arrays = st.lists(st.none() | st.integers(0, 3) | st.sampled_from(['"', "a,]", [1]]), max_size=4)


@pytest.mark.parametrize(
    ("formula", "cell", "expected"),
    [
        ("RANGE(0, 3)", "", "[0,1,2]"),
        ("RANGE(0, 3, -1)", "", "[]"),
        ("RANGE(0, 3, a)", "0", ""),
        (f"RANGE({-(2**63) + 1}, {2**63 - 1}, {2**63 - 1})", "", f"[{-(2**63) + 1},0]"),
        ("ARRAYLEN([a])", "[1,2]", 2),
        ("ARRAYLEN(a)", "[[oops]]", ""),
        ("ARRAYELEMENTAT(a, -1)", "[1,2]", ""),
        ("ARRAYELEMENTAT(a, 0) < ARRAYELEMENTAT(a, 1)", "[9,10]", True),
        ("ARRAYINDEXOF(a, 1.5)", '[1,"1.50"]', 1),
        ("ARRAYINDEXOF(a, 2)", "[1,2.0]", 1),
        ("ARRAYINDEXOF(a, '2')", "[2.0,2]", 1),
        ("ARRAYINDEXOF(a, true)", "[1,true]", 1),
        ("ARRAYINDEXOF(a, 'é')", '["e","\\u00e9"]', 1),
        ("ARRAYINDEXOF(a, NULL())", "[null]", ""),
        (f"ARRAYINDEXOF(a, {ID})", f"[{ID - 1},{ID}]", 1),
        ("ARRAYSLICE(a, 0, NULL())", "[1]", ""),
        ("ARRAYSORT(a, descending)", '[1.50,null,"b","10","É"]', '[null,"É","b","10",1.50]'),
        ("ARRAYSORT(a)", f"[{-ID + 1},{-ID}]", f"[{-ID},{-ID + 1}]"),
        ("ARRAYCONCAT(a, [2, 'x'])", "[1.50]", '[1.50,2,"x"]'),
        ("ARRAYUNIQUE(a)", '[1,"1",1.0,null,"null",null]', '[1,1.0,null,"null"]'),
        ("ARRAYINTERSECT([a])", "[2,1,2]", "[2,1]"),
        ("ARRAYSTOMAP(a, [1, 2, 3, 4])", '["k",7,"k"]', '{"k":3,"7":2}'),
        ("ARRAYSTOMAP(a, [1, 2], 'rest')", "[]", '{"rest":[1,2]}'),
        ("ARRAYSTOMAP(a, [1], 'rest', true)", '["k","m"]', '{"k":[1],"m":null}'),
        ("KEYS(a)", '{"k":1,"\\"":2,"k":3}', '["k","\\""]'),
        ("FILTEROBJECT(a, KEYS(a))", '{"k":1.50,"m":null}', '{"k":1.50,"m":null}'),
        ("FILTEROBJECT(a, [LOWER('K'), NULL()])", '{"k":1,"m":2}', '{"k":1}'),
        ("FILTEROBJECT(a, [])", '{"k":1}', "{}"),
        ("LISTSUM(a)", f"[{ID},2]", ID + 2),
        ("LISTSUM(a)", '["x",true,[1],"inf"]', ""),
        ("LISTSUM([a, 2]) / 2", "3", 2.5),
        ("LISTMAX(a)", f"[{ID - 1},{ID}]", ID),
        ("LISTMODE(a)", "[2.5,1,2.50]", 2.5),
        ("LISTMAX(a) > LISTMIN(a)", "[9,10]", True),
    ],
)
def test_edge(formula, cell, expected):
    assert results(formula, a=[cell]) == [spelled(expected)]


def test_a_late_fraction_in_a_total_is_not_lost():
    assert results("LISTSUM(a) * 2", a=["[1,2]"] * 30_000 + ["[0.25]"])[-2:] == ["6", "0.5"]


@pytest.mark.parametrize("formula", ["RANGE(0, n * n)", "ARRAYCROSS([RANGE(0, n), RANGE(0, n)])"])
def test_an_array_past_the_limit_is_reported(formula):
    rows, report = run_report(f"set col: n value: ARRAYLEN({formula})", "n|3|1001")
    assert rows[1:] == [["9"], ["0"]]
    assert "over 1,000,000 elements" in str(report)


@pytest.mark.parametrize(
    ("formula", "message"),
    [("RANGE(0, 2000000, 1)", "over 1,000,000 elements"), ("RANGE(0, 5, 0)", "a step of 0")],
)
def test_refused(formula, message):
    with pytest.raises(RecipeError, match=message):
        results(formula, a=[1])


def test_wrapped_values_can_be_flattened():
    recipe = """
        derive value: ARRAYSTOMAP([k], [v], 'rest', true) as: 'o'
        unnest col: o keys: 'VALID'
        flatten col: VALID
        drop col: o
    """
    assert run(recipe, "k,v|VALID,7|EMPTY,2")[1:] == [["VALID", "7", "7"], ["EMPTY", "2", ""]]


def unique(items):
    return [item for n, item in enumerate(items) if item not in items[:n]]


@pytest.mark.parametrize(
    ("formula", "model"),
    [
        ("ARRAYUNIQUE([a, b])", lambda a, b, n: unique(a + b)),
        ("ARRAYINTERSECT([a, b])", lambda a, b, n: unique([item for item in a if item in b])),
        ("ARRAYZIP([a, b, a])", lambda a, b, n: list(itertools.zip_longest(a, b, a))),
        ("ARRAYCROSS([a, b, a])", lambda a, b, n: list(itertools.product(a, b, a))),
        ("ARRAYSLICE(a, n)", lambda a, b, n: a[n:]),
        ("ARRAYSLICE(a, 1, n)", lambda a, b, n: a[1:n]),
        ("RANGE(n, 2, 2)", lambda a, b, n: list(range(n, 2, 2))),
        ("RANGE(2, n, -3)", lambda a, b, n: list(range(2, n, -3))),
    ],
)
@settings(max_examples=8)
@given(st.lists(st.tuples(arrays, arrays, st.integers(-6, 6)), min_size=1, max_size=20))
def test_agrees_with_python(formula, model, rows):
    def text(value):
        return json.dumps(value, separators=(",", ":"))

    columns = dict(zip("abn", zip(*(map(text, row) for row in rows), strict=True), strict=True))
    assert results(formula, **columns) == [text(model(*row)) for row in rows]
