"""Making, combining and searching arrays."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Literal

import polars as pl

from riata.errors import RecipeError
from riata.kernel import jsontext, scalars
from riata.kernel.column import Column, Result
from riata.kernel.comparing import without_accents
from riata.kernel.formulas import Scope
from riata.kernel.functions.registry import Example, function
from riata.kernel.functions.text import position
from riata.kernel.kinds import Array, Elements, Integer, Text, Value
from riata.kernel.limits import LARGEST_CELL, within_limit
from riata.kernel.lists import last_true, only_among, side_by_side, where
from riata.kernel.types import BOOL, FLOAT, INTEGER

_GAPS = ("", ""), ("n/a", "")
_PAIR_GAPS = ("", "[1]", ""), ("n/a", "[1]", "")
_SAME = 'Elements are the same if their text is, quotes aside: `1` is `"1"`, but not `1.0`.'
_FOUND = "A number is found by value, quoted or not, and anything else by its text."


@function(
    Example("RANGE(2, n, 3)", (9, "[2,5,8]"), (8, "[2,5]"), (0, "[]"), *_GAPS),
    assumed="A negative step counts down, a step of 0 gives null, and the default step is 1.",
)
def range_(scope: Scope, start: Value, stop: Value, step: Value | None = None) -> Elements:
    """The Integers from `start` up to, but not including, `stop`: at most a million of them."""
    step = step or scope.table.constant(1)
    if step.constant == 0:
        raise RecipeError("RANGE cannot take a step of 0", hint="Give 1, or -1 to count down.")
    first, stride = start.integer(), step.integer()
    steps = 0 - (first.cast(pl.Int128) - stop.integer()) // stride
    count = within_limit(scope, steps.clip(0), "elements", [start, stop, step])
    return pl.int_ranges(0, count) * stride + first


@function(Example("ARRAYLEN(a)", ('["x, y",[2,3]]', 2), ("[]", 0), ("", 0), ("n/a", "")))
def array_len(array: Array) -> Integer:
    """The number of elements. A missing array has none."""
    return pl.when(array.is_missing()).then(0).otherwise(array.elements().list.len())


@function(
    Example("ARRAYELEMENTAT(a, 1)", ('["ant","bee"]', "bee"), ("[14]", ""), *_GAPS),
    assumed="A missing array, or an index that is negative or past the end, gives null.",
)
def array_element_at(scope: Scope, array: Elements, index: Integer) -> Column:
    """The element at an index. The first is 0."""
    token = scope.bind(array.list.get(position(index), null_on_oob=True))
    cells = scope.table.column(Result(jsontext.unquote(token)))
    return replace(cells, label=scope.table.guess(cells.slot, ""))


@function(
    Example("ARRAYINDEXOF(a, 7)", ("[3,7,7]", 1), ('["7"]', 0), ("[70]", ""), *_GAPS),
    assumed=_FOUND,
)
def array_index_of(array: Elements, value: Value) -> Integer:
    """The index of the first element that equals the value, or null. The first index is 0."""
    hits = _hits(array, value)
    return pl.when(hits.list.any()).then(hits.list.arg_max())


@function(
    Example("ARRAYRIGHTINDEXOF(a, 'x')", ('["x","y","x","z"]', 2), ("[]", ""), *_GAPS),
    assumed=_FOUND,
)
def array_right_index_of(array: Elements, value: Value) -> Integer:
    """The index of the last element that equals the value, or null. It counts from the left."""
    return last_true(_hits(array, value))


@function(
    Example("ARRAYSLICE(a, 1, -1)", ("[2,4,6,8]", "[4,6]"), ("[2]", "[]"), *_GAPS),
    assumed="A negative index counts from the end.",
)
def array_slice(
    scope: Scope, array: Elements, start: Integer, end: Integer | None = None
) -> Elements:
    """The elements from one index up to, but not including, another, or else to the end."""
    length = scope.bind(array.list.len().cast(pl.Int64))

    def inside(index: pl.Expr) -> pl.Expr:
        from_start = pl.when(index < 0).then(length + index).otherwise(index)
        return scope.bind(from_start.clip(0, length))

    first = inside(start)
    count = scope.bind(((length if end is None else inside(end)) - first).clip(0))
    return pl.when(count.is_not_null()).then(array.list.slice(first, count))


@function(
    Example("ARRAYSORT(a, ascending)", ('[10,"B",9,"a"]', '[9,10,"a","B"]'), *_GAPS),
    assumed="Ascending is the default: numbers by value, quoted or not, then text without regard "
    "to case, then nulls. Descending is the reverse.",
)
def array_sort(
    scope: Scope, array: Elements, order: Literal["ascending", "descending"] = "ascending"
) -> Elements:
    """The elements in order."""
    token = pl.element()
    text, field = jsontext.unquote(token), token.struct.field
    keyed = array.list.eval(pl.struct(text=text, token=token)).list.eval(
        pl.struct(
            number=scalars.finite(scalars.parse_float(field("text"))),
            whole=scalars.parse_integer(field("text")),  # long ids that are one double
            text=without_accents(field("text").str.to_lowercase()),
            token=field("token"),
        )
    )
    keys = [field(name) for name in ("number", "whole", "text", "token")]
    ascending = scope.bind(keyed).list.eval(field("token").sort_by(keys, nulls_last=True))
    return ascending if order == "ascending" else ascending.list.reverse()


@function(
    Example("ARRAYMERGEELEMENTS(a, '-')", ('["up",2,null,"é"]', "up-2--é"), ("[]", ""), *_GAPS),
    assumed="A null element counts as empty text, and keeps its delimiter.",
)
def array_merge_elements(array: Elements, delimiter: Text | None = None) -> Text:
    """The elements joined as text, with nothing between them unless a delimiter is given."""
    texts = array.list.eval(jsontext.unquote(pl.element()).fill_null(""))
    return texts.list.join("" if delimiter is None else delimiter.fill_null(""))


@function(Example("ARRAYCONCAT([a, b])", ('["x",2]', "[2]", '["x",2,2]'), *_PAIR_GAPS))
def array_concat(*arrays: Elements) -> Elements:
    """The arrays end to end, repeats included. Null if any of them is missing."""
    return pl.concat_list(arrays)


@function(
    Example("ARRAYUNIQUE([a, b])", ("[8,3,8]", '["3",5]', "[8,3,5]"), *_PAIR_GAPS), assumed=_SAME
)
def array_unique(scope: Scope, *arrays: Elements) -> Elements:
    """The elements of one or more arrays, each where it first occurs."""
    joined = scope.bind(pl.concat_list(arrays))
    return _first_of_each(joined, _identities(joined))


@function(
    Example("ARRAYINTERSECT([a, b])", ("[8,3,8,5]", '[5,"8"]', "[8,5]"), *_PAIR_GAPS),
    assumed=f"They come in the first array's order, without repeats. {_SAME}",
)
def array_intersect(scope: Scope, *arrays: Elements) -> Elements:
    """The elements that all the arrays have."""
    first, *others = arrays
    common = _identities(first)
    for other in others:
        common = scope.bind(only_among(common, _identities(other)))
    present = pl.all_horizontal(array.is_not_null() for array in arrays)
    return pl.when(present).then(_first_of_each(first, common))


@function(Example("ARRAYZIP([a, b])", ('["n","s"]', "[12]", '[["n",12],["s",null]]'), *_PAIR_GAPS))
def array_zip(*arrays: Elements) -> Elements:
    """An inner array for each index. Shorter arrays are filled with null."""
    return _zipped(arrays)


@function(
    Example("ARRAYCROSS([a, b])", ("[1,2]", "[3,4]", "[[1,3],[1,4],[2,3],[2,4]]"), *_PAIR_GAPS)
)
def array_cross(scope: Scope, *arrays: Elements) -> Elements:
    """An inner array for each combination, up to a million. The first array varies slowest."""
    lengths = [array.list.len().cast(pl.Int64) for array in arrays]
    strides = [pl.lit(1, pl.Int64)]
    for length in reversed(lengths):
        strides.insert(0, scope.bind(strides[0].clip(0, LARGEST_CELL + 1) * length))
    combination = scope.bind(pl.int_ranges(0, within_limit(scope, strides[0], "elements")))
    return _zipped(
        [
            array.list.gather(combination // stride % length)
            for array, length, stride in zip(arrays, lengths, strides[1:], strict=True)
        ]
    )


def _zipped(arrays: Sequence[pl.Expr]) -> pl.Expr:
    named = {f"array{n}": array for n, array in enumerate(arrays)}
    tokens = (pl.element().struct.field(name).fill_null("null") for name in named)
    return side_by_side(**named).list.eval("[" + pl.concat_str(tokens, separator=",") + "]")


def _identities(array: pl.Expr) -> pl.Expr:
    """Text that is equal just where elements are the same, and never null."""
    return array.list.eval(("=" + jsontext.unquote(pl.element())).fill_null(""))


def _first_of_each(array: pl.Expr, identities: pl.Expr) -> pl.Expr:
    """The first element with each identity that is not null."""
    field = pl.element().struct.field
    known = where(side_by_side(key=identities, token=array), field("key").is_not_null())
    return known.list.eval(field("token").gather(field("key").arg_unique()))


def _hits(array: pl.Expr, value: Column) -> pl.Expr:
    """For each element, whether it equals the value."""
    element, bind = pl.element(), value.table.bind
    texts, wanted = bind(jsontext.texts(array)), value.text()
    if value.type == BOOL:
        wanted = pl.coalesce(value.parsed(BOOL).cast(pl.String), wanted)
    hits = only_among(texts, pl.list(wanted)).list.eval(element.is_not_null())
    if not value.type.is_number:
        return bind(hits)
    whole = scalars.parse_integer(element) == value.parsed(INTEGER)
    same = pl.coalesce(whole, scalars.parse_float(element) == value.parsed(FLOAT), False)
    return bind(pl.when(value.fits(FLOAT)).then(texts.list.eval(same)).otherwise(hits))
