"""What values of the everyday types look like, for type checks and pattern tokens alike.

Each regex is unanchored, captures nothing, can be joined to others as it is, and means the same
to Polars, `re` and `regex`.
"""

from collections.abc import Iterable


def one_of(words: Iterable[str]) -> str:
    """A regex for any of some plain words. Longer ones come first, so that they win."""
    return f"(?:{'|'.join(sorted(words, key=len, reverse=True))})"


def _listed(text: str) -> tuple[str, ...]:
    return tuple(word.strip() for word in text.split(","))


MONTHS = _listed(
    """January, February, March, April, May, June, July, August, September, October, November,
    December"""
)
WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
TRUE_WORDS = ("true", "t", "yes", "y", "on", "1")
FALSE_WORDS = ("false", "f", "no", "n", "off", "0")

_STATES = _listed(
    """AL Alabama, AK Alaska, AZ Arizona, AR Arkansas, CA California, CO Colorado, CT Connecticut,
    DE Delaware, FL Florida, GA Georgia, HI Hawaii, ID Idaho, IL Illinois, IN Indiana, IA Iowa,
    KS Kansas, KY Kentucky, LA Louisiana, ME Maine, MD Maryland, MA Massachusetts, MI Michigan,
    MN Minnesota, MS Mississippi, MO Missouri, MT Montana, NE Nebraska, NV Nevada,
    NH New Hampshire, NJ New Jersey, NM New Mexico, NY New York, NC North Carolina,
    ND North Dakota, OH Ohio, OK Oklahoma, OR Oregon, PA Pennsylvania, RI Rhode Island,
    SC South Carolina, SD South Dakota, TN Tennessee, TX Texas, UT Utah, VT Vermont, VA Virginia,
    WA Washington, WV West Virginia, WI Wisconsin, WY Wyoming, DC District of Columbia,
    AS American Samoa, GU Guam, MP Northern Mariana Islands, PR Puerto Rico, VI Virgin Islands"""
)
STATE_CODE = one_of(state[:2] for state in _STATES)
STATE_NAME = one_of(state[3:] for state in _STATES)

# Each letter in both cases: the engines disagree on what else `(?i)` lets in.
BOOLEAN = "(?:{})".format(
    "|".join(
        "".join(f"[{letter.upper()}{letter}]" if letter.isalpha() else letter for letter in word)
        for word in sorted(TRUE_WORDS + FALSE_WORDS, key=len, reverse=True)
    )
)
GENDER = "(?:[Ff]emale|[Mm]ale|[FfMm])"
HTTP_CODE = "[1-5][0-9]{2}"
ZIP = "[0-9]{5}(?:-[0-9]{4})?"
SSN = "[0-9]{3}[- ]?[0-9]{2}[- ]?[0-9]{4}"
PHONE = r"(?:\+?1[-. ]?)?(?:\([0-9]{3}\)|[0-9]{3})[-. ]?[0-9]{3}[-. ]?[0-9]{4}"

# Sixteen digits in fours; or 4-6-5 for American Express and 4-6-4 for Diners Club.
CREDIT_CARD = (
    "(?:[2-6][0-9]{3}(?:[- ]?[0-9]{4}){3}"
    "|3[47][0-9]{2}[- ]?[0-9]{6}[- ]?[0-9]{5}"
    "|3[0689][0-9]{2}[- ]?[0-9]{6}[- ]?[0-9]{4})"
)

_OCTET = "(?:25[0-5]|2[0-4][0-9]|[01]?[0-9]?[0-9])"
IP_ADDRESS = rf"{_OCTET}(?:\.{_OCTET}){{3}}"

# Repeats are bounded so that a backtracking search of a long cell stays linear.
_DOMAIN = r"(?:[A-Za-z0-9][A-Za-z0-9-]{0,62}\.){1,10}[A-Za-z]{2,24}"
EMAIL = rf"[A-Za-z0-9_.%+-]{{1,64}}@{_DOMAIN}"
URL = (
    rf"(?:[A-Za-z][A-Za-z0-9+]{{1,15}}://(?:{_DOMAIN}|{IP_ADDRESS}|localhost)|{_DOMAIN})"
    r"""(?::[0-9]{1,5})?(?:[/?#][^ \t\r\n"<>]*)?"""
)
