import csv
import io
import subprocess
import sys

import pytest
import yaml

from riata.kernel.source import Replan
from riata.storage.readers import delimited, text
from tests.acceptance import CASES
from tests.storage.reading import drain, opened, read, refusal, tuned


@pytest.fixture(params=["tolerant", "native", "tiny blocks"])
def path(request, tmp_path):
    tiny = 5 if request.param == "tiny blocks" else None
    with tuned(native=request.param != "tolerant", block_bytes=tiny):
        yield tmp_path / "in.csv"


def test_cells_come_out_as_they_went_in(path):
    result = read(path, 'a,b,c\n00501, 9.10 ,NA\n,"",null\n"x, ""y""","1\r\n2",=1+2\n')
    assert result.rows == [
        ("00501", " 9.10 ", "NA"),
        ("", "", "null"),
        ('x, "y"', "1\r\n2", "=1+2"),
    ]
    assert (result.names, result.numbers, result.notes) == (["a", "b", "c"], [2, 3, 4], [])


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("delimiter", [",", ";", "\t", "|"])
@pytest.mark.parametrize("bom", ["", "\ufeff"])
def test_dialects_give_the_same_table(path, end, delimiter, bom):
    result = read(path, bom + end.join(["bird,seen", "wren,4", '"é",2']).replace(",", delimiter))
    assert (result.names, result.rows) == (["bird", "seen"], [("wren", "4"), ("é", "2")])


@pytest.mark.parametrize(
    ("content", "names"),
    [
        ("part;price\nhinge;3,75\ndoor;1,5\n", ["part", "price"]),
        ("part;price, net\nhinge;3,75\n", ["part", "price, net"]),
        ('"a,b";"c,d"\n"1,2";"3,4"\n', ["a,b", "c,d"]),
        ("id,tags\n1,a;b;c\n2,d;e;f\n", ["id", "tags"]),
        ("tags\na;b;c\nd;e;f\ng;h;i\n", ["tags"]),
        ("price|EUR\n3\n4\n", ["price|EUR"]),
        ("sep=:\na:b\n1:2\n", ["a", "b"]),
        ("a,a,A,,a1\n1,2,3,4,5\n", ["a", "a2", "A3", "column5", "a1"]),
    ],
)
def test_names_under_the_settled_delimiter(path, content, names):
    assert read(path, content).names == names


@pytest.mark.parametrize("delimiter", ["^", "§", "||", " "])
def test_any_delimiter_can_be_given(path, delimiter):
    result = read(path, 'a,b\n"1,2",3\n'.replace(",", delimiter), delimiter=delimiter)
    assert (result.rows, result.notes) == ([(f"1{delimiter}2", "3")], [])


def test_quoting_can_be_changed_or_switched_off(path):
    assert read(path, 'a,b\n"1,2"\n', quote="").rows == [('"1', '2"')]
    assert read(path, "a,b\n'1,2',\"\n", quote="'").rows == [("1,2", '"')]
    assert "cannot split fields at ','" in refusal(path, quote=",")


@pytest.mark.parametrize(
    ("title", "row"),
    [
        ("Stock\n", 2),
        ("Weekly stock\nRiverside\n\n", 4),
        ("Weekly stock,,\n,,\n", 3),
        ("Stock, week 4, all depots\n\n", 3),
        ("Stock\nPrinted,2024-01-31\n", 3),
        ('# from "stores"\n', 2),
    ],
)
def test_a_title_is_skipped(path, title, row):
    result = read(path, f"{title}sku,qty,bay\nk1,12,north\nk2,30,south\n")
    assert (result.names, result.numbers) == (["sku", "qty", "bay"], [row + 1, row + 2])
    assert result.notes == [f"the header is row {row}; skipped the title above it"]


@pytest.mark.parametrize(
    ("content", "names"),
    [
        ("full name\nSmith, John\nDoe, Jane\nRoe, Rita\n", ["full name"]),
        ("price\n3,75\n4,10\n5,20\n", ["price"]),
        ("id,,\n1,2,3\n4,5,6\n", ["id", "column3", "column4"]),
        ("id,,\nx,y,z\np,q,r\ns,t,u\n", ["id", "column3", "column4"]),
        (",Rain,\nsite,total,peak\nEly,40,9\n", ["column2", "Rain", "column4"]),
        ("a,b\nx,y,z\nu,v,3\n", ["a", "b"]),
        ("2023,2024\nx,y\n1,2\n", ["2023", "2024"]),
    ],
)
def test_in_doubt_the_first_row_is_the_header(path, content, names):
    assert read(path, content).names == names


@pytest.mark.parametrize("name", ["steps.yaml", "functions.yaml"])
def test_the_inputs_of_the_language_cases_are_plain_csv(tmp_path, name):
    for case in yaml.load((CASES / name).read_bytes(), yaml.CSafeLoader):
        for content in [case["input"], *case.get("inputs", {}).values()]:
            _, *rows = (tuple(row or [""]) for row in csv.reader(io.StringIO(content, newline="")))
            result = read(tmp_path / "in.csv", content)
            assert (result.rows, result.notes) == (rows, []), case["id"]


def test_the_header_row_can_be_given(path):
    result = read(path, "x,y\n\na,b\n1,2\n", header=3)
    assert (result.names, result.rows, result.numbers) == (["a", "b"], [("1", "2")], [4])
    assert refusal(path, header=9).startswith("in.csv has no row 9 to take the column names from")


def test_without_a_header(path):
    result = read(path, "title\n1,2,3\n", header=0)
    assert result.names == ["column2", "column3", "column4"]
    assert (result.rows, result.numbers) == ([("title", None, None), ("1", "2", "3")], [1, 2])
    assert read(path, header=0, width=2).rows == [("title", None), ("1", "2,3")]


def test_blank_rows_are_skipped_but_a_quoted_empty_row_is_real(path):
    result = read(path, 'a,b\n\n1,2\n \t\n,\n"",\n,,,\n')
    assert (result.rows, result.numbers) == ([("1", "2"), ("", "")], [3, 6])
    assert result.notes == ["skipped 4 blank rows (first at line 2)"]


def test_rows_of_empty_cells_can_be_kept(path):
    result = read(path, "a,b\n\n,\n1,2\n", blank_rows="keep")
    assert result.rows == [("", ""), ("1", "2")]
    assert result.notes == ["skipped 1 blank row (line 2)"]


def test_one_column_keeps_the_gaps_between_its_values(path):
    result = read(path, 'a\r\n1\r\n\r\n \r\n""\r\n\r\n\r\n')
    assert result.rows == [("1",), ("",), (" ",), ("",)]
    assert result.notes == ["skipped 2 blank rows (first at line 6)"]


def test_short_and_long_rows(path):
    result = read(path, 'a,b,c\n"1\n",2,\n3\n4,5,6, 7\n')
    assert result.rows == [("1\n", "2", ""), ("3", None, None), ("4", "5", "6, 7")]
    assert result.notes == [
        "found too few fields in 1 row, and left the rest missing (line 4)",
        "found too many fields in 1 row, and kept the surplus in the last column (line 5)",
    ]


@pytest.mark.parametrize("header", ["a,b", "a,b,"])
def test_a_trailing_delimiter_is_not_data(path, header):
    result = read(path, f"{header}\n1,2,\n3,,\n")
    assert (result.names, result.rows) == (["a", "b"], [("1", "2"), ("3", "")])


def test_a_late_value_under_an_unnamed_last_column_is_kept(path):
    path.write_text("a,b,\n" + "1,2,\n" * 150 + "3,4,late\n")
    reader = opened(path)
    with pytest.raises(Replan):
        reader.scan(["0"]).collect()
    assert drain(reader).rows[-2:] == [("1", "2", ""), ("3", "4", "late")]


@pytest.mark.parametrize(
    "cells",
    [
        ['9" tin', "whisk", '11" dish'],
        ['"Harbour view', "Attic", "Annexe"],
        ['"Harbour view', "Attic", '"Annexe'],
        ['"Best" pizza', 'say "hi"', "x"],
        ["x", "y", '"'],
    ],
)
def test_a_stray_quote_is_text_where_the_rows_make_that_clear(path, cells):
    result = read(path, "a,b,c\n" + "".join(f"1,{cell},2\n" for cell in cells))
    assert result.rows == [("1", cell, "2") for cell in cells]
    assert result.notes[0].startswith("kept a stray quote mark as text in")


def test_quoted_cells_after_a_stray_quote_are_still_read(path):
    rows = read(path, 'a,b\n"x,1\n"",2\n"y,\nz",3\n').rows
    assert rows == [('"x', "1"), ("", "2"), ("y,\nz", "3")]


def test_unquoted_json_in_the_last_column_is_kept_as_written(path):
    assert read(path, 'a,b\n1,{"x":1,"y":2}\n').rows == [("1", '{"x":1,"y":2}')]


@pytest.mark.parametrize(
    "rows",
    [
        '2,"Harbour view,3\n3,Attic,4\n4,11",2\n',
        '2,"Harbour view,3\n\n4,11",2\n',
        'x,",3\ny,",4\n',
        '2,"say "hi", then go",3\n',
        '2,x,"cut off in\nmid-cell',
        '2,"cut off',
    ],
)
def test_an_unclear_quote_is_refused_with_its_line(path, rows):
    message = refusal(path, f"a,b,c\n1,x,2\n{rows}")
    assert message.startswith("in.csv, line 3: a stray quote mark leaves it unclear")


def test_a_valid_cell_that_resembles_rows_is_read_and_reported(path):
    result = read(path, 'id,name,address\n7,Ann,"Ship to\n12, High St, Ely"\n')
    assert result.rows == [("7", "Ann", "Ship to\n12, High St, Ely")]
    assert result.notes == [
        "found lines that look like rows inside a quoted cell in 1 row (line 2)"
    ]


def test_a_total_is_pointed_out(path):
    notes = read(path, "a,b\nx,1\nTotal,1\n").notes
    assert notes == ["the last row looks like a total, and was read as data"]


def test_decimal_commas(path):
    cells = ["3,75", "-1.249,5", "1 249,50", "1.249", "007", "31.01.2024", "1.5", "a,b", "0.123"]
    result = read(path, "a;b\n" + "".join(f"{cell};x\n" for cell in cells), decimal=",")
    assert [row[0] for row in result.rows] == ["3.75", "-1249.5", "1249.50", "1249", *cells[4:]]


@pytest.mark.parametrize(("encoding", "line"), [("cp1252", 3), ("utf-16", 1), ("utf-16-be", 1)])
def test_other_encodings_are_refused_unless_named(path, encoding, line):
    message = refusal(path, "a,b\n1,2\nbrûlée,€6\n".encode(encoding))
    assert message.startswith(f"in.csv, line {line}: the text is not in the utf-8 encoding")
    assert "--encoding" in message
    assert read(path, encoding=encoding).rows == [("1", "2"), ("brûlée", "€6")]


def test_a_late_bad_byte_is_refused_with_its_line(tmp_path):
    with tuned(native=True):
        message = refusal(tmp_path / "in.csv", b"a,b\n" + b'"1\n",2\n' * 50_000 + b"\xe9,3\n")
    assert message.startswith("in.csv, line 100002: the text is not in the utf-8 encoding")


def test_a_wrong_encoding_option(path):
    assert "no encoding called 'zip'" in refusal(path, "a\n", encoding="zip")
    assert "line 2: the text is not in the ascii" in refusal(path, "a\né\n", encoding="ascii")


@pytest.mark.parametrize("content", ["", "\ufeff", "\n \n"])
def test_an_empty_file_is_an_error(path, content):
    assert refusal(path, content).startswith("in.csv is empty")


def test_a_header_alone_gives_columns(path):
    result = read(path, "a,b")
    assert (result.names, result.rows) == (["a", "b"], [])


@pytest.mark.parametrize("start", ["x^2", "\ufeffx"])
def test_cells_that_polars_takes_for_a_signature(path, start):
    assert read(path, f"a,b\n{start},1\n").rows == [(start, "1")]


def test_the_length_of_a_row_is_limited(tmp_path, monkeypatch):
    monkeypatch.setattr(text, "MAX_ROW_BYTES", 100)
    with tuned(block_bytes=16):
        assert "line 2: a row is longer" in refusal(tmp_path / "in.csv", "a,b\n" + "x" * 500)
        rows = read(tmp_path / "in.csv", 'a,b\n"x,1\n' + "y,2\n" * 100).rows
    assert rows == [('"x', "1")] + [("y", "2")] * 100


def test_ordinary_untidiness_stays_with_the_native_reader(tmp_path, monkeypatch):
    monkeypatch.delattr(delimited.DelimitedTable, "_parse_any")
    with tuned(native=True):
        rows = read(tmp_path / "in.csv", 'a,b,c\r\n"x ""y""\r\nz",1,2\r\n\r\n,,\r\n3\r\n').rows
    assert rows == [('x "y"\r\nz', "1", "2"), ("3", None, None)]


def test_a_small_file_does_not_import_numpy(tmp_path):
    (tmp_path / "in.csv").write_text("a,b\n" + '1,"2"\n' * 20_000)
    script = (
        "import sys; from riata.storage.readers import Reading, open_files;"
        "reader = open_files(sys.argv[1], Reading(), None);"
        "print(reader.scan(['0']).collect().height, 'numpy' in sys.modules)"
    )
    output = subprocess.check_output([sys.executable, "-c", script, tmp_path / "in.csv"], text=True)
    assert output == "20000 False\n"
