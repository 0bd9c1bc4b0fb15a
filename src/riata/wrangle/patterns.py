"""Turns what a step matches with, be it a string, a pattern or a regex, into one kind of regex."""

import re

from riata.errors import RecipeError, suggest
from riata.wrangle import shapes
from riata.wrangle.expression import (
    ANY_CHARACTER,
    CLASS_SIZE,
    END,
    START,
    Builder,
    Expression,
    escape,
    escape_range,
)
from riata.wrangle.regexes import translate
from riata.wrangle.tree import Pattern, Regex, String

__all__ = ["TOKENS", "Expression", "compile_match"]

# The tokens for one character, as members of a class.
_CLASSES = {
    "digit": "0-9",
    "alpha": "A-Za-z_",
    "upper": "A-Z_",
    "lower": "a-z_",
    "alpha-numeric": "A-Za-z0-9",
    "alphanum-underscore": "A-Za-z0-9_",
    "delim": r":,\|/.\s\-",
}
_STREET_KINDS = (
    "Street St Avenue Ave Boulevard Blvd Road Rd Drive Dr Lane Ln Court Ct Place Pl Way Circle Cir "
    "Highway Hwy Parkway Pkwy Square Sq Terrace Ter Trail"
)

TOKENS = {name: f"[{members}]" for name, members in _CLASSES.items()} | {
    "any": ANY_CHARACTER,
    "start": START,
    "end": END,
    "delim-ws": rf"\s*[{_CLASSES['delim']}]\s*",
    "4-digits": "[0-9]{4}",
    "hex": "[0-9A-Fa-f]+",
    "at-username": "@[A-Za-z0-9_]+",
    "hashtag": "#[A-Za-z0-9_]+",
    "bool": shapes.BOOLEAN,
    "email": shapes.EMAIL,
    "phone": shapes.PHONE,
    "url": shapes.URL,
    "ip-address": shapes.IP_ADDRESS,
    "hex-ip-address": r"[0-9A-Fa-f]{2}(?:\.?[0-9A-Fa-f]{2}){3}",
    "zip": shapes.ZIP,
    "state": shapes.STATE_NAME,
    "state-abbrev": shapes.STATE_CODE,
    "street": rf"[0-9]+(?: [A-Za-z0-9.'-]+){{1,4}}? {shapes.one_of(_STREET_KINDS.split())}\b\.?",
    "occupancy": r"(?:(?:Apartment|Apt|Suite|Ste|Unit|Floor|Room)\.? #?|# ?)[A-Za-z0-9-]+",
    "city": r"[A-Z][A-Za-z.'-]+(?: [A-Z][A-Za-z.'-]+){0,3}",
    "yyyy": "(?:1[4-9]|2[0-5])[0-9]{2}",
    "yy": "[0-9]{2}",
    "mm": "(?:1[0-2]|0?[1-9])",
    "dd": "(?:3[01]|[0-2]?[0-9])",
    "month": shapes.one_of(shapes.MONTHS),
    "month-abbrev": shapes.one_of(month[:3] for month in shapes.MONTHS),
    "dayofweek": shapes.one_of(shapes.WEEKDAYS),
    "dayofweek-abbrev": shapes.one_of(day[:3] for day in shapes.WEEKDAYS),
    "HH": "(?:[01][0-9]|2[0-3])",
    "H": "(?:2[0-3]|[01]?[0-9])",
    "MM": "[0-5][0-9]",
    "SS": "[0-5][0-9]",
    "a": "[AaPp][Mm]",
    "period": "[AaPp][Mm]",
    "time": "[0-9]{1,2}:[0-9]{2}(?::[0-9]{2})?",
    "utcoffset": "[+-][0-9]{2}:?[0-9]{2}",
}

_LARGE_TOKEN_SIZE = 5000  # a domain name, with its counted repeats written out
_SYMBOLS = {"%": "any", "#": "digit"}
_CONTROLS = {"n": "\n", "r": "\r", "t": "\t"}
_ESCAPE = r"\\u[0-9A-Fa-f]{4}|\\."
_PIECE = rf"""(?sx)
    (?P<quantifier> [*+?]\?? | \{{[0-9]+\}} | \{{(?:[0-9]+,[0-9]*|,[0-9]+)\}}\?? )
  | (?P<set> \{{!?\[(?:\\.|(?!\]\}})[^\\])++\]\}} )
  | (?P<token> \{{[^{{}}]*+\}} )
  | (?P<character> {_ESCAPE} | . )
"""
_SET_MEMBER = rf"(?s)\{{({'|'.join(_CLASSES)})\}}|({_ESCAPE}|.)(?:-({_ESCAPE}|[^{{]))?"


def compile_match(node: String | Pattern | Regex, ignore_case: bool = False) -> Expression:
    """A string matches itself. Raises `RecipeError` at the node's place if it is not valid."""
    try:
        if isinstance(node, Regex):
            return translate(node.source, node.flags, ignore_case=ignore_case)
        builder = Builder()
        if isinstance(node, String):
            builder.text(node.value)
        else:
            for found in re.finditer(_PIECE, node.source):
                _add(builder, str(found.lastgroup), found[0])
        return builder.finish(ignore_case=ignore_case)
    except RecipeError as error:
        kind = type(node).__name__.lower()
        usual_hint = "Put a backslash before a character that should only match itself."
        raise RecipeError(
            f"the {kind} is not valid: {error.message}",
            hint=error.hint or usual_hint,
            place=node.place,
        ) from None


def _add(builder: Builder, kind: str, piece: str) -> None:
    if kind == "quantifier":
        if builder.last in (None, START):
            builder.text(piece)
        else:
            builder.repeat(piece.replace("{,", "{0,"))
    elif kind == "set":
        _add_set(builder, piece)
    elif kind == "token" or piece in _SYMBOLS:
        _add_token(builder, _SYMBOLS.get(piece, piece[1:-1]))
    elif piece == "(":
        builder.open("(")
    elif piece == ")":
        builder.close()
    elif piece == "|":
        builder.alternate()
    elif piece == "{":
        raise RecipeError("a '{' is not closed")
    else:
        builder.text(_character(piece))


def _add_token(builder: Builder, name: str) -> None:
    if name not in TOKENS:
        hint = suggest(f"{{{name}}}", (f"{{{token}}}" for token in TOKENS), "tokens")
        raise RecipeError(f"unknown token {{{name}}}", hint=hint)
    if name in _CLASSES or name == "any":
        builder.atom(TOKENS[name])
    else:
        size = _LARGE_TOKEN_SIZE if name in ("email", "url") else len(TOKENS[name])
        builder.sequence(TOKENS[name], size)


def _add_set(builder: Builder, written: str) -> None:
    members = []
    for token, first, last in re.findall(_SET_MEMBER, written[written.index("[") + 1 : -2]):
        if token:
            members.append(_CLASSES[token])
        elif last:
            members.append(escape_range(_character(first), _character(last)))
        else:
            members.append(escape(_character(first), in_class=True))
    negation = "^" if written[1] == "!" else ""
    builder.atom(f"[{negation}{''.join(members)}]", CLASS_SIZE + len(members))


def _character(written: str) -> str:
    if len(written) == 1:
        return written
    return chr(int(written[2:], 16)) if len(written) > 2 else _CONTROLS.get(written[1], written[1])
