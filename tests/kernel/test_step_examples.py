"""Every step variant's declared example is right."""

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
