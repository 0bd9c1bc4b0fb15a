import csv
import io
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from riata.errors import InputError
from tests.storage.reading import read, tuned

CELLS = st.text(st.sampled_from('ab é,;"\n\r\t'), max_size=5)
FIELDS = st.sampled_from(
    ["a", "12", "", "", " ", '""', '"x,y"', '"x\ny"', '"a""b"', '"1,2\n3,4"', '"\r\n"', "é" * 40]
)
FAULTS = st.sampled_from(['9"', '"x', '"', '"x"y', "\r", "\ufeff", "\0"])
BLOCK_SIZES = st.integers(1, 200)


@st.composite
def untidy_files(draw):
    width, end = draw(st.integers(1, 4)), draw(st.sampled_from(["\n", "\r\n", "\r"]))
    fields = draw(st.sampled_from([FIELDS, FIELDS, st.one_of(FIELDS, FIELDS, FIELDS, FAULTS)]))
    row = st.lists(fields, min_size=width - draw(st.sampled_from([0, 0, width])), max_size=width)
    rows = draw(st.lists(row, max_size=10))
    if draw(st.integers(0, 4)) == 0:
        rows.append(draw(st.lists(fields, max_size=width + 2)))
    trailing = draw(st.sampled_from(["", "", "", ","]))
    lines = [",".join("abcd"[:width]), *(",".join(row) + trailing for row in rows)]
    return end.join(lines) + draw(st.sampled_from(["", end, end * 2]))


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("generated")


def outcome(path, content, **options):
    try:
        return read(path, content, **options)
    except InputError as error:
        return str(error)


@settings(max_examples=300)
@given(untidy_files(), BLOCK_SIZES, st.sampled_from(["skip", "keep"]))
def test_both_csv_readers_agree_at_any_block_size(folder, content, size, blank_rows):
    path = folder / "in.csv"
    expected = outcome(path, content, blank_rows=blank_rows)
    for native, block_bytes in [(True, None), (True, size), (False, size)]:
        with tuned(native=native, block_bytes=block_bytes):
            assert outcome(path, content, blank_rows=blank_rows) == expected


@given(st.lists(st.tuples(CELLS, CELLS, CELLS), max_size=8), BLOCK_SIZES, st.booleans())
def test_valid_csv_reads_back(folder, rows, size, native):
    text = io.StringIO()
    csv.writer(text, quoting=csv.QUOTE_ALL).writerows([("a", "b", "c"), *rows])
    with tuned(native=native, block_bytes=size):
        assert read(folder / "in.csv", text.getvalue()).rows == rows


@given(st.text(st.sampled_from('a,"\\\n\r|'), max_size=30), st.integers(1, 12), st.data())
def test_raw_lines_do_not_depend_on_block_size(folder, content, size, data):
    options = {
        "format": "lines",
        "escape": data.draw(st.sampled_from(['"', "\\"])),
        "line_end": data.draw(st.sampled_from([None, "||"])),
    }
    expected = outcome(folder / "in.txt", content, **options)
    with tuned(block_bytes=size):
        assert outcome(folder / "in.txt", content, **options) == expected


TRICKY = st.text(st.sampled_from('a"\\{}[],\né'), max_size=4)
VALUES = st.recursive(
    st.one_of(st.none(), st.integers(), TRICKY),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(TRICKY, inner, max_size=2),
    max_leaves=3,
)
RECORDS = st.lists(
    st.dictionaries(st.sampled_from("xyz"), VALUES, min_size=1), min_size=1, max_size=5
)


@given(RECORDS, st.integers(1, 40), st.sampled_from([None, 2]), st.booleans())
def test_json_reads_back_in_any_layout(folder, records, size, indent, array):
    def dump(value, indent=None):
        return json.dumps(value, indent=indent, separators=(",", ":"))

    def cell(value):
        return value if value is None or isinstance(value, str) else dump(value)

    content = dump(records, indent) if array else "\n".join(dump(r, indent) for r in records)
    with tuned(block_bytes=size):
        result = read(folder / "in.json", content)
    assert result.names == list(dict.fromkeys(key for record in records for key in record))
    assert result.rows == [tuple(cell(r.get(key)) for key in result.names) for r in records]
