"""Every step variant's declared example is right."""

import re
from importlib import metadata

import pytest

from riata.kernel.steps.registry import all_steps, find_variant
from riata.wrangle.parser import parse_recipe
from tests.running import rows_of, run

VARIANTS = {
    f"{variant.verbs[0]}-{variant.body.__name__}": variant
    for variants in all_steps().values()
    for variant in variants
}


def repeat(cell, times):
    return cell * int(times)


@pytest.fixture(autouse=True)
def installed_function(monkeypatch):
    entry = metadata.EntryPoint("repeat", f"{__name__}:repeat", "riata.udf")
    monkeypatch.setattr(metadata, "entry_points", lambda group: metadata.EntryPoints([entry]))


@pytest.mark.parametrize("name", VARIANTS)
def test_example(name):
    variant = VARIANTS[name]
    example = variant.example
    assert any(find_variant(step) is variant for step in parse_recipe(example.recipe))
    assert run(example.recipe, example.given, **example.side_tables) == rows_of(example.gives)


@pytest.mark.parametrize("name", VARIANTS)
def test_with_missing_and_mismatched_cells(name):
    """An example has both, or else its result is the same when its text is all mismatched."""
    example = VARIANTS[name].example
    cells = re.split("[|,;]", example.given.replace('""', ""))
    assert "" in cells
    if not {"n/a", "soon", "oops"} & set(cells):
        recipe = f"settype col: * type: Integer\n{example.recipe}"
        assert run(recipe, example.given, **example.side_tables) == rows_of(example.gives)
