"""Reading, writing and recognising dates."""

from dataclasses import replace
from datetime import datetime, timedelta

import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from riata.errors import RecipeError
from riata.kernel import date_reading, inference
from riata.kernel.date_writing import write
from riata.kernel.dates import EARLIEST, LATEST, MOMENT, DateFormat

THIS_YEAR = 2026
CELL = pl.col("cell")
FRIDAY = datetime(2021, 3, 5, 16, 7, 9, 42000)
MOMENTS = st.lists(st.datetimes(EARLIEST, LATEST), min_size=1, max_size=20)


def on(cells, expr, dtype=pl.String):
    return pl.DataFrame({"cell": cells}, {"cell": dtype}).select(expr).to_series().to_list()


def read(format, cells):
    return on(cells, date_reading.read(format, CELL, THIS_YEAR))


def lenient(text):
    return replace(DateFormat.of_type(text), lenient=True)


@pytest.mark.parametrize(
    ("format", "expected"),
    [
        ("yyyy yy M MM MMM MMMM d dd D DDD", "2021 21 3 03 Mar March 5 05 64 064"),
        ("EEE EEEE w ww", "Fri Friday 10 10"),
        ("H HH h hh a m mm s ss SSS", "16 16 4 04 PM 7 07 9 09 042"),
        ("X XX XXX x xxx Z", "-03:30 -0330 -03:30 -0330 -03:30 -0330"),
        ("h 'o''clock', 100%d", "4 o'clock, 100%5"),
        ("yyyy-MM-ddTHH:mm:SS", "2021-03-05T16:07:09"),
        ("yyyy年M月d日", "2021年3月5日"),
    ],
)
def test_tokens_are_written(format, expected):
    text = write(DateFormat.of_function(format), CELL, pl.lit(-210))
    assert on([FRIDAY, None], text, MOMENT) == [expected, None]


def test_no_offset_is_written_as_utc():
    text = write(DateFormat.of_function("X XX xxx Z"), CELL)
    assert on([FRIDAY, None], text, MOMENT) == ["Z Z +00:00 +0000", None]


def test_unknown_letters_are_refused():
    with pytest.raises(RecipeError, match="'Q' in the date format"):
        DateFormat.of_function("yyyy-Q")
    with pytest.raises(RecipeError, match="not the format of a Datetime type"):
        DateFormat.of_type("yyyy*qq")


@pytest.mark.parametrize(
    "text",
    [
        "yyyy-MM-dd HH:mm:ss.SSS",
        "yyyyMMddHHmmssSSS",
        "EEEE, MMMM d, yyyy 'at' h:mm:ss.SSS a",
        "EEE MMM dd HH:mm:ss.SSS X yyyy",
        "d/M/yyyy H.m.s,SSS Z",
        "yyyyDDD hhmmssSSSa",
        "D, 'day' d 'of' MMM yyyy (yy), 'week' w, HH:mm:ss.SSSxxx",
        "yyyy年M月d日 H時m分s秒SSS",
    ],
)
@pytest.mark.parametrize("is_lenient", [False, True])
@settings(max_examples=15)
@given(moments=MOMENTS, minutes=st.integers(-1439, 1439))
def test_what_is_written_reads_back(text, is_lenient, moments, minutes):
    format = replace(DateFormat.of_function(text), lenient=is_lenient)
    moments = [one - timedelta(microseconds=one.microsecond % 1000) for one in moments]
    cells = on(moments, write(format, CELL, pl.lit(minutes)), MOMENT)
    assert read(format, cells) == moments
    offset = minutes if "zone" in format.parts else None
    assert on(cells, date_reading.offset(format, CELL)) == [offset] * len(cells)


@pytest.mark.parametrize(
    ("format", "example"),
    [
        (DateFormat.of_type("yyyy*mm*dd"), "2021-03-05"),
        (DateFormat.of_type("yyyymmdd"), "20210305"),
        (DateFormat.of_type("yyyy*mm*dd*HH:MM:SS.sssX"), "2021-03-05T16:07:09.042+01:00"),
        (lenient("yyyy*mm*dd"), "2021-12-25 16:07:59"),
        (lenient("yyyy*mm*dd"), "2021-03-05 16:07:09.123456789"),
        (lenient("mm*dd*yy"), "3/5/21 4:07 PM"),
        (lenient("dd*mm*yyyy"), "28.02.2021"),
        (lenient("shortMonth*dd*yyyy"), "March 5th, 2021"),
        (lenient("dd*shortMonth*yy"), "05-MAR-28"),
    ],
)
@settings(max_examples=20)
@given(st.data())
def test_quick_reader_agrees_with_the_regex(format, example, data):
    edit = st.tuples(
        st.integers(0, len(example)), st.integers(0, 1), st.text("0123456789 +-/:.TZap", max_size=1)
    )
    cells = [example]
    for at, cut, new in data.draw(st.lists(edit, min_size=40, max_size=40)):
        cells += [cell[:at] + new + cell[at + cut :] for cell in (example, cells[len(cells) // 2])]
    quick = on(cells, date_reading.read_like(format, CELL, example, THIS_YEAR))
    assert quick[0] is not None
    slow = read(format, cells)
    assert [cell for cell, a, b in zip(cells, quick, slow, strict=True) if a and a != b] == []


def test_a_day_that_does_not_exist_is_the_next_that_does():
    format, cells = lenient("yyyy*mm*dd"), ["2023-02-29", "2023-02-31", "2023-03-01", "2023-02-32"]
    assert read(format, cells) == [datetime(2023, 3, 1)] * 3 + [None]
    rolled = date_reading.rolled_over(format, CELL, date_reading.read(format, CELL, THIS_YEAR))
    assert on(cells, rolled) == [True, True, False, False]


def test_years_have_a_range_and_two_digits_a_sliding_century():
    cells = ["1399-12-31", "1400-01-01", "2599-12-31", "2600-01-01"]
    assert on(cells, lenient("yyyy*mm*dd").fits(CELL)) == [False, True, True, False]
    moments = read(lenient("mm*dd*yy"), ["1/1/45", "1/1/46", "1/1/1901"])
    assert [moment.year for moment in moments] == [2045, 1946, 1901]


def test_29_february_needs_no_year():
    (moment,) = read(DateFormat.of_type("mm*dd"), ["02/29"])
    assert (moment.month, moment.day) == (2, 29)


def test_offsets_have_many_spellings():
    zones = ["Z", " UTC", "+01", "-0330", " +05:45", " GMT-08:00", "-00:30", ""]
    cells = [f"2021-03-05 16:07{zone}" for zone in zones]
    offsets = on(cells, date_reading.offset(lenient("yyyy*mm*dd"), CELL))
    assert offsets == [0, 0, 60, -210, 345, -480, -30, None]


@pytest.mark.parametrize(
    ("cells", "last"),
    [
        (["2021-03-25"], "2021-03-25 00:00"),
        (["2021/3/25"], "2021-03-25 00:00"),
        (["2021-03-25T16:07:09Z"], "2021-03-25 16:07:09"),
        (["2021-03-25T16:07:09.123456+05:30"], "2021-03-25 16:07:09.123456"),
        (["2021-03-25 16:07:09,5 UTC"], "2021-03-25 16:07:09.5"),
        (["20210325T160709Z"], "2021-03-25 16:07:09"),
        (["2021-03-24", "2021-03-25 16:07"], "2021-03-25 16:07"),
        (["3/4/2021", "3/25/2021 4:07:09 PM"], "2021-03-25 16:07:09"),
        (["3/25/21, 12:07\u202fAM"], "2021-03-25 00:07"),
        (["3/24/21", "3/25/2021"], "2021-03-25 00:00"),
        (["25/03/2021", "04/03/2021"], "2021-03-04 00:00"),
        (["25.3.2021 16:07"], "2021-03-25 16:07"),
        (["25.03.21"], "2021-03-25 00:00"),
        (["25-Mar-21"], "2021-03-25 00:00"),
        (["25MAR2021:16:07:09"], "2021-03-25 16:07:09"),
        (["Sept. 5, 2021"], "2021-09-05 00:00"),
        (["March 25th, 2021 at 4:07pm"], "2021-03-25 16:07"),
        (["1st May 2021"], "2021-05-01 00:00"),
        (["Thursday, March 25, 2021"], "2021-03-25 00:00"),
        (["Thu, 25 Mar 2021 16:07:09 GMT"], "2021-03-25 16:07:09"),
        (["Thu Mar  4 16:07:09 2021"], "2021-03-04 16:07:09"),
        (["Thu Mar 25 16:07:09 +0000 2021"], "2021-03-25 16:07:09"),
        (["25/Mar/2021:16:07:09 -0700"], "2021-03-25 16:07:09"),
        (["March 2021"], "2021-03-01 00:00"),
        (["2021-03"], "2021-03-01 00:00"),
        (["4:07 PM"], "1970-01-01 16:07"),
    ],
)
def test_usual_spellings_are_recognised(cells, last):
    moments = read(inference.infer(inference.sample_of(cells)).format, cells)
    assert None not in moments
    assert moments[-1] == datetime.fromisoformat(last)


@pytest.mark.parametrize(
    "cell",
    [
        *("1.2.10", "10.4.12", "1.2.3", "555-01-99", "415-555-0134", "078-05-1120", "10-12"),
        *("3-1", "3:2", "1/2", "10 11 12", "3,4,12", "3, 4, 12", "1-2/10", "10.1.12.20"),
        *("2019-2020", "2021", "20210325", "2021.10", "May", "May 12", "12 Main St", "02134-1201"),
    ],
)
def test_other_things_are_not_taken_for_dates(cell):
    assert not inference.infer({cell: 1}).is_date
