"""URLs and IP addresses."""

from ipaddress import IPv4Address

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.running import results


@pytest.mark.parametrize(
    ("url", "parts"),
    [
        ("ftp://ida:p@ss@a.example.org:21/x@y", "a.example.org|a|example|org"),
        ("//Example.org.?next=http://a.example.net", "Example.org||Example|org"),
        (" bücher.example:80 ", "bücher.example||bücher|example"),
        ("http://[2001:db8::1]:80/", "[2001:db8::1]|||[2001:db8::1]"),
        ("intranet/a.b", "intranet|||intranet"),
        ("file:///a.b", "|||"),
        ("no link here.", "|||"),
    ],
)
def test_parts_of_a_host(url, parts):
    assert results("MERGE([HOST(u), SUBDOMAIN(u), DOMAIN(u), SUFFIX(u)], '|')", u=[url]) == [parts]


def test_query_parameters():
    urls = ['example.org?a=1&&flag&b=x="y"&a=2', "example.org/#top?a=1", "example.org?"]
    assert results("URLPARAMS(u)", u=urls) == ['{"a":"2","flag":"","b":"x=\\"y\\""}', "{}", "{}"]


@settings(max_examples=10)
@given(st.lists(st.integers(0, 2**32 - 1), min_size=1))
def test_addresses_agree_with_python(numbers):
    addresses = [str(IPv4Address(number)) for number in numbers]
    assert results("IPFROMINT(n)", n=numbers) == addresses
    assert results("IPTOINT(a)", a=addresses) == list(map(str, numbers))
