"""Aggregates at their edges."""

import random
from datetime import date

import polars as pl
import pytest

import riata
from riata.kernel.functions.registry import Reach, all_functions
from tests.running import results, run, run_report

AS_TEXT = "settype col: x type: String"
ACROSS_ROWS = [one for one in all_functions().values() if one.reach is not Reach.ROW]


def result(formula, cells, before=""):
    (only,) = set(results(formula, before=before, x=cells))
    return only


def test_integer_sum_is_exact():
    assert result("SUM(x)", [2**62, 2**62, 1, -(2**62)]) == "4611686018427387905"


def test_integer_sum_reports_overflow():
    rows, report = run_report("groupby value: SUM(x), COUNT()", f"x|{2**62}|{2**62}")
    assert rows[1] == ["", "2"]
    assert [lost.examples for lost in report.lost] == [["9223372036854775808"]]


def test_decimal_sum_does_not_depend_on_order():
    amounts = [random.Random(n).randrange(10**7) / 100 for n in range(2000)]
    assert result("SUM(x)", amounts + [-amount for amount in sorted(amounts)]) == "0"


def test_a_late_fraction_is_added():
    assert result("SUM(x)", [1] * 2000 + [0.5]) == "2000.5"


@pytest.mark.parametrize(
    ("formula", "cells", "expected"),
    [
        ("MAX(x)", ["9", "10", "n/a", ""], "10"),
        ("MIN(x)", ["-9", "-10", "3", "#"], "-10"),
        ("MIN(x)", ["00501", "10001"], "00501"),
        ("MAX(x)", ["1" * 21 + "2", "1" * 21 + "3", "1" * 22], "1" * 21 + "3"),
        ("MAX(x)", ["fig", "pear", ""], "pear"),
        ("MIN(x)", ["pear", "", "fig"], "fig"),
        ("MODE(x)", ["fig", "7", "fig", "", "", ""], "fig"),
        ("MODE(x)", ["10", "9", "fig"], "9"),
        ("KTHLARGEST(x, 3)", ["10", "9", "fig"], ""),
        ("COUNTDISTINCT(x)", ["1", "1.0", "", ""], "3"),
        ("COUNTA(x)", ["a", ""], "2"),
        ("UNIQUE(x)", ["7", "", 'say "hi"', "7"], r'["7","say \"hi\""]'),
    ],
)
def test_text_columns(formula, cells, expected):
    assert result(formula, cells, AS_TEXT) == expected


@pytest.mark.parametrize(
    ("formula", "cells", "expected"),
    [
        ("UNIQUE(x)", ["2.5", "2.50", "1"], "[2.5,1]"),
        ("ANY(x)", ["", "9.10", "2"], "9.10"),
        ("MAX(x)", [False, True, ""], "true"),
        ("MAX(x)", [2**62, 2**62 + 1], "4611686018427387905"),
        ("KTHLARGEST(x, 2)", ["2021-03-01", "2020-02-29"], "2020-02-29"),
        ("VAR(x)", [0.1] * 7, "0"),
        ("ROUND(VARSAMP(x), 6)", [10**9 + 4, 10**9 + 7, 10**9 + 13, 10**9 + 16], "30"),
        ("CORREL(x, row)", [0.1] * 7, ""),
        ("COVAR(x, row)", [0.1] * 7, "0"),
        ("PERCENTILE(x, 29, lower)", range(101), "29"),
        ("PERCENTILE(x, 7, upper)", range(101), "7"),
        ("PERCENTILE(x, 100, exclusive)", [1, 2, 3], "3"),
        ("APPROXIMATEPERCENTILE(x, 99.5, 0.1)", range(201), "199"),
        ("LISTIF(x, x > 1)", [1, 2, 3], "[2,3]"),
        ("LISTIF(x, x > 5)", [1, 2, 3], "[]"),
        ("LIST([x, 0])", [1, 2], "[[1,0],[2,0]]"),
        ("SUM(2)", [1, 2, 3], "6"),
    ],
)
def test_edges(formula, cells, expected):
    assert result(formula, cells) == expected


def test_decimals_are_distinct_by_value_and_long_ids_by_their_digits():
    cells = ["2.5", "2.50", "1" * 21 + "2", "1" * 21 + "3"]
    assert result("COUNTDISTINCT(x)", cells, "settype col: x type: Float") == "3"


def test_dates_are_compared_as_instants_and_keep_their_spelling():
    cells = ["2024-01-01T10:00:00+05:00", "2024-01-01T08:00:00Z", "2024-01-01T09:00:00+01:00"]
    assert result("MINDATE(x)", cells) == cells[0]
    assert result("MODEDATE(x)", cells) == cells[1]
    assert result("KTHLARGESTUNIQUEDATE(x, 2)", cells) == cells[0]


def test_a_list_that_is_cut_short_is_reported():
    rows, report = run_report("groupby group: g value: LIST(x, 2)", "g,x|a,1|b,2|a,3|a,4|b,5")
    assert rows[1:] == [["a", "[1,3]"], ["b", "[2,5]"]]
    (lost,) = report.lost
    assert (lost.column, lost.cells, lost.examples) == ("x", 1, ["[1,3]"])


def test_lists_in_a_pivot():
    rows = run("pivot col: k group: g value: LIST(x)", "g,k,x|a,p,1|a,q,2|a,p,3|b,q,4")
    assert rows[1:] == [["a", "[1,3]", "[2]"], ["b", "", "[4]"]]


def test_a_typed_source(tmp_path):
    days = [date(2024, 3, 1), None, date(2023, 1, 5)]
    table = pl.DataFrame({"d": days, "x": [1.5, float("nan"), 2.0]})
    recipe = tmp_path / "recipe.wrangle"
    recipe.write_text("groupby value: MINDATE(d), MODEDATE(d), MAX(d), SUM(x), MAX(x)")
    report = riata.run(recipe, {"input": table})
    assert report.result.rows() == [(days[2], days[2], 1709251200000, 3.5, 2.0)]


def test_no_rows_at_all():
    step = "groupby value: COUNT(), SUM(x), MAX(x), STDEV(x), MODE(x), QUARTILE(x, 1), LIST(x)"
    assert run(step, "x|")[1:] == [["0", "0", "", "0", "", "", "[]"]]


@pytest.mark.parametrize("over", ["", "group: row order: -row"])
def test_every_function_takes_a_table_that_a_filter_has_emptied(over):
    steps = [
        f"derive value: {one.example.formula} {one.example.over or over}" for one in ACROSS_ROWS
    ]
    recipe = "\n".join(["filter type: custom rowType: single row: row > 5 action: Keep", *steps])
    header, *rows = run(recipe, "row,g,t,x,y,d|1,a,2,3,4,2024-01-31")
    assert (len(header), rows) == (6 + len(steps), [])


@pytest.mark.parametrize(
    ("formula", "message"),
    [
        ("KTHLARGEST(x, 0)", "from 1 to 1000"),
        ("KTHLARGESTDATEIF(x, 1001, true)", "from 1 to 1000"),
        ("LIST(x, 0)", "of at least 1"),
        ("PERCENTILE(x, 101, linear)", "from 1 to 100"),
        ("PERCENTILE(x, 50, nearest)", "not a choice"),
        ("QUARTILE(x, 4, linear)", "from 0 to 3"),
        ("APPROXIMATEPERCENTILE(x, -1)", "from 0 to 100"),
    ],
)
def test_bad_constants(formula, message):
    with pytest.raises(riata.RiataError, match=message):
        result(formula, [1, 2])
