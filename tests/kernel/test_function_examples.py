"""Every function's declared example is right, and shows missing and mismatched cells."""

import pytest

from riata.kernel.functions.registry import all_functions
from riata.wrangle.parser import parse_formula
from riata.wrangle.tree import Call, Name, walk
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


TYPE_FOR = {"Integer": "Integer", "number": "Float", "Boolean": "Bool", "Array": "Array"}
TYPE_FOR |= {"Object": "Map", "date": "Datetime"}


def subject(function):
    """The column that the example passes to the function, and the type that it needs, if any."""
    for node in walk(parse_formula(function.example.formula)):
        if isinstance(node, Call) and node.name == function.name:
            for parameter, argument in function.pair(node):
                if isinstance(argument, Name) and argument.name in function.example.columns:
                    return argument.name, TYPE_FOR.get(parameter.kind.noun)
    return function.example.columns[0], None


@pytest.mark.parametrize("name", FUNCTIONS)
def test_a_mismatched_cell(name):
    """It is missing to an argument that needs a type, and just its text to any other."""
    example = FUNCTIONS[name].example
    *inputs, _ = zip(*example.rows, strict=True)
    column, type = subject(FUNCTIONS[name])

    def with_last_cell(cell, type):
        pairs = zip(example.columns, inputs, strict=True)
        grown = {key: [*cells, cell if key == column else cells[0]] for key, cells in pairs}
        retype = f"settype col: {column} type: {type}"
        return results(example.formula, example.over, retype, **grown)

    if name == "ARRAYLEN":
        assert with_last_cell("odd one", "Array")[-1] == ""
    elif type:
        assert with_last_cell("odd one", type) == with_last_cell("", type)
    elif not any("n/a" in cells for cells in inputs):  # else the example itself shows it
        assert with_last_cell("odd one", "Zipcode") == with_last_cell("odd one", "String")
        assert with_last_cell("odd one", "Map")[-1] == with_last_cell("odd one", "String")[-1]
