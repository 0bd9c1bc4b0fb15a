"""Every function's declared example is right, and shows missing and mismatched cells."""

import pytest

from riata.kernel.functions.registry import all_functions
from tests.running import results, spelled

FUNCTIONS = {name: one for name, one in all_functions().items() if name == one.name}


@pytest.mark.parametrize("name", FUNCTIONS)
def test_example(name):
    example = FUNCTIONS[name].example
    *inputs, expected = zip(*example.rows, strict=True)
    columns = dict(zip(example.columns, inputs, strict=True))
    assert results(example.formula, example.over, **columns) == list(map(spelled, expected))


@pytest.mark.parametrize("name", FUNCTIONS)
def test_example_has_a_missing_cell(name):
    assert any("" in row[:-1] for row in FUNCTIONS[name].example.rows)
