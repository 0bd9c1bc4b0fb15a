"""Exports hold live credentials in clear text, and a flow's folder goes into version control."""

import re
from collections.abc import Iterable

REMOVED = "REMOVED"

_SECRET_WORD = (
    r"(?:secret|token|passw(?:or)?d|pwd|passphrase|credentials?|signature|authorization"
    r"|(?:api|access|private|secret|routing|service|integration|account|auth)[_.-]?key)"
)
_SECRET_NAME = re.compile(rf"(?i)(?:{_SECRET_WORD}|(?<![a-z])(?:auth|sig))$")
_ASSIGNMENT = re.compile(
    rf"""(?ix) ( (?:{_SECRET_WORD}|(?<![a-z])(?:auth|sig)) \\?["']? \s{{0,9}} [:=] \s{{0,9}} )
    (?: (") (?:[^"\\]|\\.)+ | (') (?:[^'\\]|\\.)+ | (\\") [^\\]+
      | (?:(?:bearer|basic)\ )? [^\s"'&;,{{}}\[\]\\]+ )"""
)
# Dataprep's own API takes parameters as {"key": NAME, "value": VALUE}.
_KEY_AND_VALUE = re.compile(
    rf"""(?ix) ( {_SECRET_WORD}" \s{{0,9}} , \s{{0,99}} "value" \s{{0,9}} : \s{{0,9}} " )
    (?:[^"\\]|\\.)+"""
)
_SCHEME_AND_TOKEN = re.compile(r"(?i)\b((?:bearer|basic) )[\w.~+/=-]{8,}")
_SQL_PASSWORD = re.compile(
    r"(?i)((?:password|identified by|secret_access_key|secret_key|session_token)"
    r"(?: {1,9}'| {0,9}= {0,9}'|=))[^' ;]+"
)
_URL = re.compile(r"""https?://[^\s"'<>\\]+""")
_LONG_WORD = re.compile(r"(?<![\w$-])[\w-]{20,}")


def is_secret_name(name: str) -> bool:
    return _SECRET_NAME.search(name) is not None


def without_credentials(url: str) -> str:
    """A URL without its password or the values in its query."""
    scheme, separator, rest = url.partition("://")
    if not separator:
        return url
    authority, slash, path = rest.partition("/")
    user, at, host = authority.rpartition("@")
    # Azure puts a container's name before the @, and other stores a harmless user name.
    if at and (":" in user or scheme.lower().startswith("http")):
        authority = f"{REMOVED}@{host}"
    before, mark, query = f"{authority}{slash}{path}".partition("?")
    query = re.sub(r"=(?!\$+\{?\w+\}?(?:&|$))[^&]+", f"={REMOVED}", query)
    return f"{scheme}://{before}{mark}{query}"


def scrub_url(url: str, known: Iterable[str] = ()) -> str:
    """As `without_credentials`, and without tokens in its path, where chat services put them."""
    scheme, separator, rest = without_credentials(url).partition("://")
    host, slash, path = rest.partition("/")
    cleaned = f"{scheme}{separator}{host}{slash}{_LONG_WORD.sub(_unless_prose, path)}"
    return _without(known, cleaned)


def scrub_body(body: str, known: Iterable[str] = ()) -> str:
    """A request's body without the known secrets, or anything else that looks like one."""
    body = _URL.sub(lambda found: scrub_url(found[0]), _without(known, body))
    body = _KEY_AND_VALUE.sub(rf"\1{REMOVED}", body)
    body = _ASSIGNMENT.sub(rf"\1\2\3\4{REMOVED}", body)
    body = _SCHEME_AND_TOKEN.sub(rf"\1{REMOVED}", body)
    return _LONG_WORD.sub(_unless_prose, body)


def scrub_sql(sql: str) -> str:
    return _SQL_PASSWORD.sub(rf"\1{REMOVED}", sql)


def _unless_prose(found: re.Match[str]) -> str:
    """Names are short words joined by `_` or `-`. Tokens have a long run, or are UUIDs."""
    pieces = re.split(r"[_-]", found[0])
    is_token = any(
        len(piece) >= 12 and not re.fullmatch(r"[a-z]*(?:[A-Z][a-z]{2,})*", piece)
        for piece in pieces
    )
    return REMOVED if is_token else found[0]


def _without(known: Iterable[str], text: str) -> str:
    for secret in sorted(known, key=len, reverse=True):
        if len(secret) >= 6:  # anything shorter would match ordinary words
            text = text.replace(secret, REMOVED)
    return text
