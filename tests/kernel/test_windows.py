"""Window and rolling functions at their edges."""

import pytest

import riata
from tests.running import results, run_report


@pytest.mark.parametrize("before", [1, 600])
@pytest.mark.parametrize("huge", [[1e15], [1e30, 1e15], [1e308, 1e308]])
def test_a_rolling_sum_forgets_what_has_left_the_frame(before, huge):
    cells = [*huge, *[0] * before, 0.25, 0.5, *[0] * (before + 1)]
    sums = results(f"ROLLINGSUM(x, {before}, 0)", x=cells)
    assert (sums[len(huge) + before + 1], sums[-1]) == ("0.75", "0")


@pytest.mark.parametrize("after", [0, 1])
def test_a_rolling_variance_forgets_what_has_left_the_frame(after):
    cells = [1e15, 0.1, 0.1, 0.1, 10**9 + 1, 10**9 + 3]
    variances = results(f"ROLLINGVAR(x, {1 - after}, {after})", x=cells)
    assert [variances[n - after] for n in (2, 3, 5)] == ["0", "0", "1"]


def test_a_rolling_integer_sum_is_exact_and_reports_overflow():
    recipe = "derive value: ROLLINGSUM(x) as: 'total'"
    rows, report = run_report(recipe, f"x|{2**62}|1|{2**62}|{-(2**62)}")
    exact = "4611686018427387905"
    assert [total for _, total in rows[1:]] == ["4611686018427387904", exact, "", exact]
    assert [lost.cells for lost in report.lost] == [1]


@pytest.mark.parametrize(
    ("formula", "expected"),
    [
        ("PREV(x, 1)", ["", "9.10", "", "007.5"]),
        ("NEXT(x, 9)", ["", "", "", ""]),
        ("FILL(x)", ["9.10", "9.10", "007.5", "n/a"]),
        ("FILL(x, 1, 1)", ["9.10", "007.5", "007.5", "n/a"]),
        ("FILL(x, 1, 2)", ["9.10", "9.10", "007.5", "n/a"]),
        ("FILL(x, 0, 0)", ["9.10", "", "007.5", "n/a"]),
    ],
)
def test_neighbours_keep_their_spelling(formula, expected):
    assert results(formula, x=["9.10", "", "007.5", "n/a"]) == expected


def test_text_that_cannot_be_filled_stays_empty_text():
    assert results("FILL(x) == ''", x=["", "a", ""]) == ["true", "false", "false"]


def test_rank_by_several_keys():
    ranks = results("RANK()", "order: -a, b", a=["y", "x", "y", "", "y"], b=[2, 1, 1, 1, 2])
    assert ranks == ["2", "4", "1", "5", "2"]


@pytest.mark.parametrize(
    ("gap", "expected"),
    [
        ("1, month", ["1", "1", "2"]),
        ("0, millisecond", ["1", "2", "3"]),
        ("999999999, year", ["1", "1", "1"]),
        ("999999999, week", ["1", "1", "1"]),
    ],
)
def test_session_gaps(gap, expected):
    days = ["2024-01-31", "2024-02-29", "2024-03-30"]
    assert results(f"SESSION(d, {gap})", d=days) == expected


def test_rolling_dates_that_a_function_made():
    latest = results("ROLLINGMAXDATE(DATE(2024, m, 1), 1, 0) == DATE(2024, 5, 1)", m=[5, 2, 3])
    assert latest == ["true", "true", "false"]


def test_a_rolling_list_keeps_the_first_values_and_reports_the_rest():
    rows, report = run_report("derive value: ROLLINGLIST(x, 2) as: 'list'", "x|é|ü|z")
    assert [cell for _, cell in rows[1:]] == ['["é"]', '["é","ü"]', '["é","ü"]']
    assert [lost.cells for lost in report.lost] == [1]


@pytest.mark.parametrize(
    "formula", ["ROLLINGMODE(x)", "ROLLINGKTHLARGEST(x, 1)", "ROLLINGLIST(x)", "ROLLINGMAXDATE(x)"]
)
def test_a_column_with_no_values(formula):
    assert results(formula, x=["", ""]) == ["", ""]


@pytest.mark.parametrize(
    ("formula", "message"),
    [
        ("PREV(x, 0)", "of at least 1"),
        ("ROLLINGSUM(x, -2, 0)", "of at least -1"),
        ("ROLLINGLIST(x, 1001)", "from 1 to 1000"),
        ("SESSION(x, 1, fortnight)", "not a choice"),
        ("RANK()", "nothing to rank by"),
    ],
)
def test_bad_calls(formula, message):
    with pytest.raises(riata.RiataError, match=message):
        results(formula, x=[1, 2])
