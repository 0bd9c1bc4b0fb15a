import pytest

from riata.errors import FlowError, RecipeError
from riata.flows.graph import inputs_of, last_recipes, upstream_of
from riata.flows.model import Dataset, Flow, Recipe

LOOKUP = "lookup with: {0} col: current_dataset.a key: {0}.b\n"


def flow_of(**recipes):
    return Flow(name="x", datasets={"orders": Dataset(), "rates": Dataset()}, recipes=recipes)


def test_a_recipe_reads_its_input_and_then_its_side_tables():
    flow = flow_of(
        report=Recipe(input="clean", text=LOOKUP.format("fx") + LOOKUP.format("clean")),
        clean=Recipe(input="orders", text="replacepatterns col: a with: 'rates' on: 'x'"),
        fx=Recipe(input="rates"),
    )
    assert inputs_of(flow, "report") == ["clean", "fx"]
    assert inputs_of(flow, "clean") == ["orders"]
    assert inputs_of(flow, "orders") == []
    assert upstream_of(flow, ["fx"]) == ["rates", "fx"]
    assert upstream_of(flow, ["report"]) == ["orders", "rates", "clean", "fx", "report"]
    assert last_recipes(flow) == ["report"]


def test_a_broken_recipe_fails_only_when_it_is_needed():
    flow = flow_of(good=Recipe(input="orders"), bad=Recipe(input="good", text="derive value: ("))
    assert last_recipes(flow) == ["bad"]
    assert upstream_of(flow, ["good"]) == ["orders", "good"]
    with pytest.raises(RecipeError, match="recipe 'bad'"):
        upstream_of(flow, ["bad"])


def test_an_unknown_side_table_is_shown():
    flow = flow_of(clean=Recipe(input="orders", text="//first\n" + LOOKUP.format("rate")))
    with pytest.raises(RecipeError) as caught:
        inputs_of(flow, "clean")
    error = caught.value
    assert (error.recipe, error.step, error.place.line) == ("clean", 2, 2)
    assert error.hint == "Did you mean 'rates'?"


def test_a_circle_is_named():
    flow = flow_of(a=Recipe(input="orders", text=LOOKUP.format("b")), b=Recipe(input="a"))
    with pytest.raises(FlowError, match="in a circle: a -> b -> a"):
        upstream_of(flow, ["a"])


def test_finding_by_key_or_by_original_name():
    flow = flow_of(
        **{
            "orders (1)": Recipe(original_name="orders"),
            "orders (2)": Recipe(original_name="orders"),
            "tidy": Recipe(original_name="tidy "),
        }
    )
    assert flow.find_dataset("orders") == "orders"
    assert flow.find_recipe("orders (2)") == "orders (2)"
    assert flow.find_recipe("tidy ") == "tidy"
    with pytest.raises(FlowError, match=r"Name one of: orders \(1\), orders \(2\)"):
        flow.find_recipe("orders")
    with pytest.raises(FlowError, match="Did you mean 'rates'"):
        flow.find_dataset("Rate")
