import re

import polars as pl
import pytest
import regex

from riata.wrangle import shapes

EXAMPLES = {
    "SSN": (["123-45-6789", "123456789"], ["123-456-789", "١٢٣-45-6789"]),
    "PHONE": (["(415)555-0132", "+1 415.555.0132"], ["555-0132", "(415 555 0132"]),
    "EMAIL": (["a.b+c@mail.example.org"], ["a@b", "a b@example.org", "a@example..org"]),
    "CREDIT_CARD": (["4111 1111 1111 1111", "378282246310005", "30569309025904"], ["9" * 16]),
    "GENDER": (["m", "F", "Female", "male"], ["MALE", "x"]),
    "ZIP": (["00501", "94105-1234"], ["9410", "94105-12"]),
    "STATE_NAME": (["West Virginia", "District of Columbia"], ["Ontario", "WV"]),
    "STATE_CODE": (["WV", "DC", "PR"], ["ZZ", "Ohio"]),
    "IP_ADDRESS": (["10.0.0.255"], ["10.0.0.256", "10.0.0"]),
    "URL": (["example.org", "https://a.example.org:80/b?c#d", "ftp://10.0.0.1/"], ["a", "1.5"]),
    "HTTP_CODE": (["100", "599"], ["600", "20"]),
    "BOOLEAN": (["TRUE", "f", "Off", "1"], ["2", "yess", "yeſ"]),
}


@pytest.mark.parametrize("name", EXAMPLES)
def test_three_engines_accept_the_same_values(name):
    shape = getattr(shapes, name)
    valid, invalid = EXAMPLES[name]
    cells = pl.Series(valid + invalid)
    assert re.compile(shape).groups == 0
    assert [cell for cell in cells if re.fullmatch(shape, cell)] == valid
    assert [cell for cell in cells if regex.fullmatch(shape, cell)] == valid
    assert cells.filter(cells.str.contains(f"^{shape}$")).to_list() == valid


def test_calendar_names():
    assert (len(shapes.MONTHS), shapes.MONTHS[0], shapes.MONTHS[11]) == (12, "January", "December")
    assert (len(shapes.WEEKDAYS), shapes.WEEKDAYS[0]) == (7, "Monday")
