"""Raw tokens stand for just what Python's json reads."""

import json

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from riata.kernel import jsontext

TEXT = pl.col("text")
strings = st.text('ab"\\/[]{},: \n\t\0é😀', max_size=5)
scalars = st.none() | st.booleans() | st.integers() | st.floats(-1e30, 1e30) | strings
values = st.recursive(
    scalars,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(strings, inner, max_size=3),
    max_leaves=8,
)
arrays, objects = st.lists(values, max_size=4), st.dictionaries(strings, values, max_size=4)
layouts = st.fixed_dictionaries(
    {"indent": st.sampled_from([None, 1]), "ensure_ascii": st.booleans()}
)


def answer(expr, cell):
    return pl.DataFrame({"text": [cell]}, {"text": pl.String}).select(expr).rows()[0][0]


def is_json(text, kind):
    try:
        return isinstance(json.loads(text), kind)
    except ValueError:
        return False


@given(arrays, layouts)
def test_arrays_come_apart_and_together(array, layout):
    text, elements = json.dumps(array, **layout), jsontext.elements(TEXT)
    assert [json.loads(token) for token in answer(elements, text)] == array
    assert json.loads(answer(jsontext.array_text(elements), text)) == array


@given(objects, layouts, strings)
def test_objects_come_apart_and_together(object, layout, other_key):
    text, members = json.dumps(object, **layout), jsontext.members(TEXT)
    assert answer(jsontext.keys(members), text) == list(object)
    assert list(map(json.loads, answer(jsontext.values(members), text))) == list(object.values())
    assert json.loads(answer(jsontext.object_text(members), text)) == object
    key = next(iter(object), other_key)
    assert json.loads(answer(jsontext.member(members, key), text) or "null") == object.get(key)
    rest = answer(jsontext.object_text(jsontext.without_keys(members, [key])), text)
    assert json.loads(rest) == {name: value for name, value in object.items() if name != key}


@given(arrays | objects, st.randoms(use_true_random=False))
def test_damaged_text_is_read_only_if_it_is_still_json(value, random):
    text = json.dumps(value)
    cells = [
        text[:n] + random.choice(["", *'[]{}",:\\x0\n']) + text[n + 1 :] for n in range(len(text))
    ]
    read = pl.DataFrame({"text": cells}).select(
        array=jsontext.elements(TEXT).is_not_null(), object=jsontext.members(TEXT).is_not_null()
    )
    assert read.rows() == [(is_json(cell, list), is_json(cell, dict)) for cell in cells]


@given(strings | st.text(), st.booleans())
def test_quoting(text, ascii_only):
    assert json.loads(answer(jsontext.quote(TEXT), text)) == text
    assert answer(jsontext.unquote(TEXT), json.dumps(text, ensure_ascii=ascii_only)) == text


@pytest.mark.parametrize("depth", [0, 1, 6, 7, 200])
def test_numbers_keep_their_spelling_at_any_depth(depth):
    tokens = ["1.50", '"1"', "1E999", "-0", "[" * depth + "1234567890123456789012.0" + "]" * depth]
    assert answer(jsontext.elements(TEXT), f" [{' , '.join(tokens)}] ") == tokens


def test_absurd_depth_is_not_an_array():
    assert answer(jsontext.elements(TEXT), "[" * 200_000 + "]" * 200_000) is None


@pytest.mark.parametrize("other", ["0", "[" * 9 + "]" * 9])
def test_a_repeated_key_takes_its_last_value(other):
    text = f'{{"a":1,"b":{other},"a":2}}'
    assert answer(jsontext.member(jsontext.members(TEXT), "a"), text) == "2"
