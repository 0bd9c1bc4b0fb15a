import pytest

from riata.errors import UsageError
from riata.flows.model import Dataset, Flow, Parameter, Recipe
from riata.flows.parameters import fill_path, resolve_parameters

FLOW = Flow(
    name="x",
    parameters={
        "month": Parameter(default="may", override="june"),
        "region": Parameter(default="west", choices=["west", "east"]),
        "year": Parameter(default="2020"),
        "year_2": Parameter(default="2019", follows="year"),
        "stamp": Parameter(kind="timestamp"),
    },
    datasets={"orders": Dataset(location="in/${file}.csv")},
    recipes={
        "clean": Recipe(text="derive value: $rate * 2 as: '$quoted'"),
        "broken": Recipe(text="derive value: ("),
    },
)


def test_an_override_beats_the_default():
    expected = {"month": "june", "region": "west", "year": "2020", "year_2": "2019"}
    assert resolve_parameters(FLOW, {}) == expected


def test_a_given_value_beats_both():
    given = {"month": "", "year": "2024", "rate": "3", "file": "a"}
    assert resolve_parameters(FLOW, given) == {**given, "region": "west", "year_2": "2024"}


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"mnth": "x"}, "no parameter 'mnth'\nDid you mean 'month'"),
        ({"quoted": "x"}, "no parameter 'quoted'"),
        ({"region": "eest"}, "'eest' is not a choice for the parameter 'region'"),
    ],
)
def test_a_wrong_name_or_choice(given, message):
    with pytest.raises(UsageError, match=message):
        resolve_parameters(FLOW, given)


@pytest.mark.parametrize(
    ("template", "value", "path"),
    [
        ("in/${a}.csv", "may", "in/may.csv"),
        ("in/${a}.csv", "2020/may", "in/2020/may.csv"),
        ("in/sales${a}.csv", "", "in/sales.csv"),
        ("in/$${a}/$$5/$a", "x", "in/${a}/$5/$a"),
        ("in/${a}", "${a}$$", "in/${a}$$"),
        ("../in/${a}", "a..b", "../in/a..b"),
        ("gs://${a}/x.csv", "bucket", "gs://bucket/x.csv"),
        ("${a}/x.csv", "/data", "/data/x.csv"),
        ("${a}/x.csv", ".", "./x.csv"),
    ],
)
def test_filling_a_path(template, value, path):
    assert fill_path(template, {"a": value}) == path


@pytest.mark.parametrize(
    ("template", "value", "message"),
    [
        ("out/${a}.csv", "../x", "out of its folder"),
        ("out/${a}", "x/../..", "out of its folder"),
        ("out/${a}.csv", "..\\x", "out of its folder"),
        ("out/.${a}/x", ".", "out of its folder"),
        ("${a}.csv", "/tmp/x", "out of its folder"),
        ("${a}.csv", "gs://other/x", "out of its folder"),
        ("out/${a}", "", "into the folder above it"),
        ("out/${a}/", "./", "into the folder above it"),
        ("out/${a}/x.csv", "", "into the folder above it"),
        ("${a}/x.csv", "", "into the folder above it"),
        ("${a}", ".", "into the folder above it"),
        ("out/${b}.csv", "x", "the parameter 'b' in .* has no value"),
    ],
)
def test_a_value_cannot_move_the_path(template, value, message):
    with pytest.raises(UsageError, match=message):
        fill_path(template, {"a": value})
