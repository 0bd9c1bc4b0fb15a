"""A recipe that parses its own input, on a file that was saved differently."""

import polars as pl
import pytest

import riata

ROWS = "splitrows col: column1 on: '\\n'\n"
NATIVE = ROWS + "split col: column1 on: ',' limit: 2\nheader as: 'id','town','qty'"
KEEPING_QUOTES = NATIVE.replace("limit: 2", "limit: 2 quote: '\"'")
CLEAN = "id,town,qty\n1,Ely,4\n2,Rye,5\n"
RESULT = [(1, "Ely", 4), (2, "Rye", 5)]
RECORDED = """
datasets:
  d:
    read: {format: csv, delimiter: ',', header: 1, width: 3, blank_rows: keep}
    columns: {id: Integer, town: String, qty: Integer}
recipes: {r: {input: d}}
"""


@pytest.fixture(params=[NATIVE, KEEPING_QUOTES, None], ids=["native", "lines", "recorded"])
def run(request, tmp_path):
    flow = tmp_path / ("r.wrangle" if request.param else "flow.yaml")
    flow.write_text(request.param or RECORDED)
    (tmp_path / "recipes").mkdir()
    (tmp_path / "recipes/r.wrangle").touch()

    def on(text, **read):
        (tmp_path / "in.csv").write_text(text, newline="")
        return riata.run(flow, tmp_path / "in.csv", read=read).to_polars().rows()

    return on


def test_line_ends_a_bom_and_empty_lines_at_the_end(run):
    assert run("\ufeff" + CLEAN.replace("\n", "\r\n") + "\r\n\r\n") == RESULT


def test_another_delimiter_is_refused_until_it_is_given(run):
    with pytest.raises(riata.InputError, match=r"separated by semicolons(?s:.*)--delimiter ';'"):
        run(CLEAN.replace(",", ";"))
    assert run(CLEAN.replace(",", ";"), delimiter=";") == RESULT


def test_json_is_not_split_at_its_commas(run):
    with pytest.raises(riata.InputError, match="is JSON"):
        run('{"id":1,"town":"Ely","qty":4}\n{"id":2,"town":"Rye","qty":5}\n')


@pytest.mark.parametrize("run", [None], indirect=True)
def test_a_title_is_not_taken_for_the_recorded_header(run):
    with pytest.raises(riata.InputError, match="starts with 'Stock in May'"):
        run("Stock in May\n" + CLEAN)
    assert run("Stock in May\n" + CLEAN, header=2) == RESULT


def test_a_second_file_with_its_columns_in_another_order_is_refused(tmp_path):
    (tmp_path / "r.wrangle").write_text(NATIVE)
    (tmp_path / "a.csv").write_text(CLEAN)
    (tmp_path / "b.csv").write_text("qty,town,id\n6,Ayr,3\n")
    with pytest.raises(riata.RecipeError, match=r"the header of .*b\.csv") as caught:
        riata.run(tmp_path / "r.wrangle", tmp_path / "*.csv")
    assert caught.value.step == 3


def test_a_frame_in_place_of_a_file_of_one_column(tmp_path):
    (tmp_path / "r.wrangle").write_text(ROWS + "header")
    frame = pl.DataFrame({"town": ["Ely, Cambs", "Rye"]})
    assert riata.run(tmp_path / "r.wrangle", frame).to_polars().equals(frame)


def test_a_frame_in_place_of_a_file_keeps_its_row_numbers(tmp_path):
    (tmp_path / "flow.yaml").write_text(RECORDED)
    (tmp_path / "recipes").mkdir()
    (tmp_path / "recipes/r.wrangle").write_text("derive value: $sourcerownumber as: 'line'")
    frame = pl.DataFrame(RESULT, schema=["id", "town", "qty"], orient="row")
    assert riata.run(tmp_path, frame).to_polars()["line"].to_list() == [2, 3]


@pytest.mark.parametrize("location", ["data", "data/*.csv"])
def test_an_output_among_its_own_inputs_is_refused(tmp_path, location):
    (tmp_path / "data").mkdir()
    (tmp_path / "data/a.csv").write_text(CLEAN)
    (tmp_path / "r.wrangle").touch()
    with pytest.raises(riata.OutputError, match="one of the files"):
        riata.run(tmp_path / "r.wrangle", tmp_path / location, to=tmp_path / "data/out.csv")
