"""The date functions, run as recipes."""

import calendar
import os
import random
import subprocess
import sys
from datetime import UTC, date, datetime, timedelta
from zoneinfo import ZoneInfo

import numpy as np
import polars as pl
import pytest

import riata
from riata.errors import RecipeError
from tests.running import results, run, run_report

ISO = "'yyyy-MM-dd HH:mm:ss'"


def moments(first_year, last_year, count=400, seed=1):
    """Half of them near the end of a month, where calendars go wrong."""
    chance = random.Random(seed)
    return [
        datetime(chance.randint(first_year, last_year), chance.randint(1, 12), 28)
        + timedelta(seconds=chance.randrange(86400 * (4 if n % 2 else 28)))
        for n in range(count)
    ]


def counts(most, count=400):
    chance = random.Random(2)
    return [chance.randint(-most, most) for _ in range(count)]


def texts(values):
    return ["" if value is None else str(value) for value in values]


def losses(formula, table):
    _, report = run_report(f"derive value: {formula} as: 'result'", table)
    return [(lost.reason, lost.cells) for lost in report.lost]


def months_later(moment, months):
    year, month = divmod(moment.year * 12 + moment.month - 1 + months, 12)
    day = min(moment.day, calendar.monthrange(year, month + 1)[1])
    return moment.replace(year, month + 1, day)


def week_number(moment):
    return int(moment.strftime("%U")) + (date(moment.year, 1, 1).isoweekday() != 7)


@pytest.mark.parametrize(
    ("formula", "reference"),
    [
        ("WEEKDAY(d)", datetime.isoweekday),
        ("WEEKNUM(d)", week_number),
        ("UNIXTIME(d)", lambda d: calendar.timegm(d.timetuple()) * 1000),
        (f"UNIXTIMEFORMAT(UNIXTIME(d), {ISO})", str),
        ("DATETIME(YEAR(d), MONTH(d), DAY(d), HOUR(d), MINUTE(d), SECOND(d))", str),
    ],
)
def test_parts_agree_with_python(formula, reference):
    given = moments(1400, 2598)
    assert results(formula, d=given) == texts(map(reference, given))


@pytest.mark.parametrize(
    ("unit", "reference"),
    [
        ("year", lambda d, n: months_later(d, n * 12)),
        ("quarter", lambda d, n: months_later(d, n * 3)),
        ("month", months_later),
        ("week", lambda d, n: d + timedelta(weeks=n)),
        ("minute", lambda d, n: d + timedelta(minutes=n)),
    ],
)
def test_dateadd_agrees_with_python(unit, reference):
    d, n = moments(1800, 2200), counts(200)
    assert results(f"DATEADD(d, n, {unit})", d=d, n=n) == texts(map(reference, d, n))


@pytest.mark.parametrize(
    ("cell", "shift", "expected"),
    [
        ("25/03/2021", "1, day", "26-03-2021"),
        ("3/25/21 4:07 PM", "9, hour", "03-26-21 01:07 AM"),
        ("Thursday, March 25, 2021", "1, week", "Apr-01-2021"),
        ("20210325", "7, day", "20210401"),
        ("20210325", "7, hour", "2021-03-25 07:00:00"),
        ("2021-03", "1, month", "2021-04"),
        ("2021-03", "1, day", "2021-03-02"),
        ("2021-03-25", "-1, hour", "2021-03-24 23:00:00"),
        ("2021-03-25 10:00", "5, second", "2021-03-25 10:00:05"),
        ("2021-03-25 10:00:00", "5, millisecond", "2021-03-25 10:00:00.005"),
        ("2021-03-25T10:00:00.123456", "1, day", "2021-03-26 10:00:00.123456"),
        ("2021-03-25T10:00:00-04:00", "1, day", "2021-03-26 10:00:00-04:00"),
        ("03/25/21", "200, year", "03-25-2221"),
        ("23:30", "45, minute", "00:15"),
    ],
)
def test_dateadd_keeps_the_order_of_fields_and_loses_nothing(cell, shift, expected):
    assert results(f"DATEADD(d, {shift})", d=[cell]) == [expected]
    before = f"derive value: DATEADD(d, {shift}) as: 'e'"
    assert results("DATEADD(e, 0, year)", before=before, d=[cell]) == [expected]


def test_a_time_that_first_appears_late_is_kept():
    cells = ["2021-03-25"] * 1500 + ["2021-03-25 10:30", "2021-03-25T00:00:00+01:00"]
    expected = ["2021-03-26", "2021-03-26 10:30:00", "2021-03-26 00:00:00+01:00"]
    assert results("DATEADD(d, 1, day)", d=cells)[-3:] == expected


@pytest.mark.parametrize(
    ("last", "expected"),
    [("2021-03-25", date(2021, 3, 26)), ("2021-03-25 10:30", "2021-03-26 10:30:00")],
)
def test_a_typed_output_has_dates_unless_a_time_would_be_lost(tmp_path, last, expected):
    recipe, output = tmp_path / "shift.wrangle", tmp_path / "out.parquet"
    recipe.write_text("derive value: DATEADD(d, 1, day) as: 'e'")
    riata.run(recipe, {"days": pl.DataFrame({"d": ["2021-03-25"] * 1500 + [last]})}, to=output)
    assert pl.read_parquet(output)["e"][-1] == expected


def test_a_result_out_of_range_is_mismatched():
    before = "derive value: DATEADD(d, 1, day) as: 'e'"
    given = ["2599-12-30", "2599-12-31"]
    assert results("e", before=before, d=given) == ["2599-12-31", "2600-01-01"]
    assert results("YEAR(e)", before=before, d=given) == ["2599", ""]


@pytest.mark.parametrize(
    "formula", ["DATEADD(d, n, year)", "DATEADD(d, n, week)", "EOMONTH(d, n)", "WORKDAY(d, n)"]
)
def test_absurd_shifts_are_missing_and_reported(formula):
    n = [2**63 - 1, -(2**63), 10**9]
    assert results(formula, d=["2021-03-25"] * 3, n=n) == [""] * 3
    reason = "not a whole number that a date can move by, so read as missing"
    assert losses(formula, "d,n|2021-03-25,1.5|2021-03-25,1") == [(reason, 1)]


def test_datedif_counts_completed_units_toward_zero():
    def months(a, b):
        if b < a:
            return -months(b, a)
        return (b.year - a.year) * 12 + b.month - a.month - ((b.day, b.time()) < (a.day, a.time()))

    a, b = moments(2019, 2024), moments(2019, 2024, seed=3)
    spans = list(zip(a, b, strict=True))
    assert results("DATEDIF(a, b, month)", a=a, b=b) == texts(map(months, a, b))
    assert results("DATEDIF(a, b, year)", a=a, b=b) == texts(int(months(*s) / 12) for s in spans)
    hours = (int((end - start) / timedelta(hours=1)) for start, end in spans)
    assert results("DATEDIF(a, b, hour)", a=a, b=b) == texts(hours)


def test_datedif_counts_offsets_only_if_both_dates_have_one():
    a = ["2021-03-25 10:00+02:00", "2021-03-25 10:00", "2021-03-25 10:00+02:00"]
    b = ["2021-03-25 11:00-01:00", "2021-03-25 11:00-01:00", "2021-03-25 11:00"]
    assert results("DATEDIF(a, b, hour)", a=a, b=b) == ["4", "1", "1"]


def test_datedif_of_days_of_the_year():
    assert results("DATEDIF(a, '2024-01-10', dayofyear)", a=["2019-02-01"]) == ["-22"]


def test_a_formatted_date_is_read_in_its_format():
    before = "derive value: DATEFORMAT(d, 'dd/MM/yy') as: 'e'"
    assert results("DATEADD(e, 1, month)", before=before, d=["2024-03-05"]) == ["05-04-24"]


def test_unixtimeformat_at_its_edges():
    assert results("UNIXTIMEFORMAT(n, '')", n=[86400000.5, -0.5]) == ["700102", "691231"]
    reason = "not a time between the years 1400 and 2599, so read as missing"
    assert losses("UNIXTIMEFORMAT(n, 'yyyy')", f"n|{2**63 - 1}|0") == [(reason, 1)]


def test_parsedate_keeps_offsets_and_fractions_and_reports_the_rest():
    formula = "PARSEDATE(s, ['d.M.yyyy HH:mm X', 'yyyyMMdd HHmmss.SSS', 'd.M.yyyy'])"
    cells = ["5.3.2021 16:07 +01:00", "20210305 160709.042", "5.3.2021", "5/3/2021"]
    expected = ["2021-03-05 16:07:00+01:00", "2021-03-05 16:07:09.042", "2021-03-05 00:00:00", ""]
    assert results(formula, s=cells) == expected
    reason = "in none of PARSEDATE's formats, so read as missing"
    assert losses(formula, [["s"], *zip(cells)]) == [(reason, 1)]


def test_parsedate_leaves_a_datetime_column_in_its_format():
    assert results("PARSEDATE(d)", d=["03/25/2021"]) == ["03/25/2021"]
    assert results("MONTH(PARSEDATE(d, ['dd/MM/yyyy']))", d=["03/04/2021"]) == ["4"]


@pytest.mark.parametrize("weekend", ["0000011", "0010001", "1111110", "0000000"])
def test_working_days_agree_with_numpy(weekend):
    a = [moment.date() for moment in moments(2023, 2024)]
    b = [moment.date() for moment in moments(2023, 2024, seed=3)]
    n = [count or 1 for count in counts(30)]
    holidays = texts(a[:60] + a[:5])
    days = np.busdaycalendar([day == "0" for day in weekend], holidays)
    spans = [
        np.busday_count(start, end + timedelta(1), busdaycal=days) if start <= end else None
        for start, end in zip(a, b, strict=True)
    ]
    assert results(f"NETWORKDAYSINTL(a, b, '{weekend}', {holidays})", a=a, b=b) == texts(spans)
    moved = [
        np.busday_offset(start, count, "backward" if count > 0 else "forward", busdaycal=days)
        for start, count in zip(a, n, strict=True)
    ]
    assert results(f"WORKDAYINTL(a, n, '{weekend}', {holidays})", a=a, n=n) == texts(moved)


def test_working_days_at_their_edges():
    saturday = ["2023-10-14", ""]
    assert results("WORKDAY(d, 0)", d=saturday) == ["2023-10-14", ""]
    assert results("WORKDAYINTL(d, 1, '1111111')", d=saturday) == ["", ""]
    assert results("NETWORKDAYSINTL(d, '2023-12-01', '1111111')", d=saturday) == ["0", ""]


@pytest.mark.parametrize(
    "holidays", ["'2023-10-16'", """'["2023-10-16"]'""", "['10/16/2023']", "['16 Oct 2023']"]
)
def test_holidays_have_several_spellings(holidays):
    assert results(f"WORKDAY(d, 1, {holidays})", d=["2023-10-13"]) == ["2023-10-17"]


@pytest.mark.parametrize(
    ("source", "target", "day"),
    [
        ("US/Eastern", "UTC", datetime(2024, 3, 9)),
        ("US/Eastern", "Europe/London", datetime(2024, 11, 2)),
        ("UTC", "Europe/Berlin", datetime(2024, 10, 26)),
        ("Australia/Lord_Howe", "Asia/Kathmandu", datetime(2023, 9, 30)),
        ("Pacific/Apia", "UTC", datetime(2011, 12, 29)),
        ("Europe/Berlin", "America/Chicago", datetime(2400, 3, 25)),
    ],
)
def test_zones_agree_with_zoneinfo_across_a_clock_change(source, target, day):
    given = [day + timedelta(minutes=15 * n) for n in range(4 * 72)]
    converted = (one.replace(tzinfo=ZoneInfo(source)).astimezone(ZoneInfo(target)) for one in given)
    expected = texts(one.replace(tzinfo=None) for one in converted)
    assert results(f"CONVERTTIMEZONE(d, '{source}', '{target}')", d=given) == expected


def test_a_time_with_an_offset_is_not_converted():
    formula, cells = "CONVERTFROMUTC(d, 'Asia/Tokyo')", ["2021-03-25 10:00+02:00", "2021-03-25"]
    assert results(formula, d=cells) == ["", "2021-03-25 09:00"]
    reason = "already has an offset, so not converted and left missing"
    assert losses(formula, [["d"], *zip(cells)]) == [(reason, 1)]


def test_zones_need_no_database_on_the_machine():
    script = (
        "import sys; sys.modules['tzdata'] = None\n"
        "from tests.running import results\n"
        "print(results(\"CONVERTTOUTC(d, 'Asia/Tokyo')\", d=['2021-03-25 10:00']))"
    )
    environment = os.environ | {"PYTHONTZPATH": "", "TZDIR": os.devnull}
    printed = subprocess.check_output([sys.executable, "-c", script], env=environment, text=True)
    assert printed == "['2021-03-25 01:00']\n"


def test_a_run_has_one_present():
    recipe = "derive value: NOW() as: 'a'\nderive value: NOW('Asia/Kolkata') as: 'b'"
    before = datetime.now(UTC).replace(tzinfo=None, microsecond=0)
    header, *rows = run(f"{recipe}\nderive value: TODAY() as: 'c'", "x|1|2")
    a, b, c = ({datetime.fromisoformat(row[header.index(n)]) for row in rows} for n in "abc")
    (now,) = a
    assert before <= now <= datetime.now(UTC).replace(tzinfo=None)
    assert b == {now + timedelta(hours=5.5)}
    assert c == {now.replace(hour=0, minute=0, second=0)}


@pytest.mark.parametrize(
    ("formula", "message"),
    [
        ("NOW('')", "no time zone"),
        ("CONVERTTOUTC(d, 'europe/paris')", "no time zone 'europe/paris'"),
        ("WORKDAYINTL(d, 1, '000011')", "not a weekend"),
        ("WORKDAY(d, 1, ['2023-12-25', 'Easter'])", "holiday 'Easter'"),
        ("WORKDAY(d, 1, '[oops')", "holiday"),
        ("DATEFORMAT(d, '')", "format is empty"),
        ("PARSEDATE(d, ['EEEE'])", "does not say which date"),
        ("DATEADD(d, 1, fortnight)", "not a choice"),
    ],
)
def test_bad_constants_are_refused(formula, message):
    with pytest.raises(RecipeError, match=message):
        results(formula, d=["2021-03-25"])


@pytest.mark.parametrize(
    "formula",
    [
        *("DATEADD(d, d, month)", "DATEDIF(d, d, year)", "DATE(d, d, d)", "PARSEDATE(d)"),
        *("WORKDAY(d, d)", "NETWORKDAYS(d, d)", "CONVERTTOUTC(d, 'US/Eastern')", "MONTHNAME(d)"),
        *("DATEFORMAT(d, 'w X')", "UNIXTIMEFORMAT(d, 'yyyy')", "EOMONTH(NULL(), 1)"),
    ],
)
def test_columns_without_values_or_rows(formula):
    assert results(formula, d=["", ""]) == ["", ""]
    assert results(formula, d=[]) == []
