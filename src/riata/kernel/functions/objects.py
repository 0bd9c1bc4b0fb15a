"""Making and reading objects."""

import polars as pl

from riata.kernel import jsontext
from riata.kernel.column import Result
from riata.kernel.formulas import Scope
from riata.kernel.functions.registry import Example, function
from riata.kernel.kinds import Elements, Members, Text, Value
from riata.kernel.lists import only_among, side_by_side
from riata.kernel.types import ARRAY, MAP

_GAPS = ("", ""), ("n/a", "")


@function(
    Example(
        "ARRAYSTOMAP(k, v, 'rest')",
        ('["bow","aft"]', "[4]", '{"bow":4,"aft":null}'),
        ('["bow"]', "[4,5,6]", '{"bow":4,"rest":[5,6]}'),
        ("", "[4]", ""),
        ("n/a", "[4]", ""),
    ),
    assumed="Without `extra_key`, surplus values are dropped. A repeated key takes its last value. "
    "`wrap` is our addition, for exported recipes that expect each value inside an array.",
)
def arrays_to_map(
    scope: Scope,
    keys: Elements,
    values: Elements,
    extra_key: Text | None = None,
    wrap: bool = False,
) -> Result:
    """An Object that pairs keys with values.

    Surplus keys get null, and surplus values go under `extra_key` as an array.
    """
    names, count = scope.bind(jsontext.texts(keys)), keys.list.len()
    paired = values.list.slice(0, count)
    if wrap:
        paired = paired.list.eval("[" + pl.element() + "]")
    if extra_key is not None:
        surplus = scope.bind(pl.when(values.list.len() > count).then(values.list.slice(count)))
        # An entry with a null key is left out.
        names = pl.concat_list(names, pl.when(surplus.is_not_null()).then(extra_key))
        paired = pl.concat_list(paired, jsontext.array_text(surplus))
    return Result(jsontext.object_from(side_by_side(key=names, value=paired)), label=MAP)


@function(
    Example("KEYS(o)", ('{"w":4,"h":{"x":2}}', '["w","h"]'), ("{}", "[]"), *_GAPS),
    assumed="They come in the order in which they are written.",
)
def keys(object: Members) -> Elements:
    """The keys of an Object's outer level."""
    names = jsontext.keys(object).list.unique(maintain_order=True)
    return names.list.eval(jsontext.quote(pl.element()))


@function(
    Example("FILTEROBJECT(o, ['a', 'c'])", ('{"c":1,"b":2,"a":[3]}', '{"c":1,"a":[3]}'), *_GAPS),
    assumed="The keys keep the Object's order. A column of arrays gives a key for each element.",
)
def filter_object(object: Members, keys: list[Value]) -> Result:
    """An Object with only the named keys."""
    names = [
        jsontext.texts(key.elements()).fill_null([]) if key.type == ARRAY else pl.list(key.text())
        for key in keys
    ]
    wanted = pl.concat_list(names or [pl.lit([], jsontext.TOKENS)])
    kept = only_among(jsontext.keys(object), wanted)
    entries = side_by_side(key=kept, value=jsontext.values(object))
    return Result(jsontext.object_from(entries), label=MAP)
