"""The escapes and classes of a `/regex/`, spelled out so that no engine reads them its own way."""

import re
from dataclasses import dataclass

from riata.errors import RecipeError
from riata.wrangle.expression import CLASS_SIZE, escape, escape_range

ESCAPE = r"""\\(?:
    Q(?:(?!\\E).)*+(?:\\E)? | [pP](?:\{[^{}]*+\}|[A-Z]) | [xu]\{[0-9A-Fa-f]{1,6}\}
  | u[dD][89abAB][0-9A-Fa-f]{2}\\u[dD][c-fC-F][0-9A-Fa-f]{2} | u[0-9A-Fa-f]{4} | x[0-9A-Fa-f]{2}
  | c[A-Za-z] | 0[0-7]{0,2} | [1-3][0-7]{2} | .
)"""
_CLASS_MEMBER = rf"(?sx) \[:\^?[a-z]+:\] | {ESCAPE} | ."

_CONTROLS = {
    "a": "\a",
    "b": "\b",
    "e": "\x1b",
    "f": "\f",
    "n": "\n",
    "r": "\r",
    "t": "\t",
    "v": "\v",
}
# Each is pairs of first and last characters.
_NAMED_CLASSES = {
    "alnum": "09AZaz",
    "alpha": "AZaz",
    "ascii": "\x00\x7f",
    "blank": "\t\t  ",
    "cntrl": "\x00\x1f\x7f\x7f",
    "digit": "09",
    "graph": "!~",
    "lower": "az",
    "print": " ~",
    "punct": "!/:@[`{~",
    "space": "\t\r  ",
    "upper": "AZ",
    "word": "09AZ__az",
    "xdigit": "09AFaf",
}
_SHORTHANDS = {"d": "digit", "w": "word", "h": "blank"}
# These fold to i, s and k, so with case ignored they would let ASCII letters into \W.
_FOLD_TO_ASCII = "\u0130\u0131\u017f\u017f\u212a\u212a"
_CATEGORY = r"L[lmotu]?|M[cen]?|N[dlo]?|P[cdefios]?|S[ckmo]?|Z[lps]?|C[cf]"
_PROPERTY_SIZE = 1500


@dataclass(frozen=True, slots=True)
class CharacterSet:
    members: str  # what goes between square brackets
    size: int = CLASS_SIZE
    unknown_to_rust: bool = False


def read_class(written: str, *, ignore_case: bool) -> CharacterSet:
    """A whole `[...]`."""
    negation = "^" if written[1] == "^" else ""
    pieces = re.findall(_CLASS_MEMBER, written[1 + len(negation) : -1])
    members = [read_member(piece, ignore_case=ignore_case) for piece in pieces]
    spelled: list[str] = []
    index = 0
    while index < len(members):
        match members[index : index + 3]:
            case [CharacterSet(members=several), *_]:
                spelled.append(several)
            case [str(first), "-", str(last)] if (
                pieces[index + 1] == "-" and len(first) == len(last) == 1
            ):
                spelled.append(escape_range(first, last))
                index += 2
            case [str(text), *_]:
                spelled.extend(escape(character, in_class=True) for character in text)
        index += 1
    if not spelled:
        raise RecipeError("it has an empty class")
    sets = [member for member in members if isinstance(member, CharacterSet)]
    return CharacterSet(
        negation + "".join(spelled),
        CLASS_SIZE + len(spelled) + sum(each.size for each in sets),
        any(each.unknown_to_rust for each in sets),
    )


def read_member(piece: str, *, ignore_case: bool) -> str | CharacterSet:
    """The text, or the set of characters, that an escape or a member of a class stands for."""
    if len(piece) == 1:
        return piece
    if piece[0] == "[":
        return _named_class(piece.strip("[:^]"), "^" in piece, ignore_case)
    letter, rest = piece[1], piece[2:]
    if letter in "dwhDWH":
        return _named_class(_SHORTHANDS[letter.lower()], letter.isupper(), ignore_case)
    if letter in "sS":
        return CharacterSet(piece)
    if letter in "pP" and rest:
        return _property(letter, rest.strip("{}"))
    return _text_of(letter, rest)


def _named_class(name: str, negated: bool, ignore_case: bool) -> CharacterSet:
    if name not in _NAMED_CLASSES:
        raise RecipeError(f"it has the unknown class [:{name}:]")
    pairs = _NAMED_CLASSES[name]
    if negated:
        folds = ignore_case and name in ("alnum", "alpha", "ascii", "word")
        pairs = _complement(pairs + _FOLD_TO_ASCII if folds else pairs)
    return CharacterSet(_ranges(pairs))


def _property(letter: str, name: str) -> CharacterSet:
    spelled = f"\\{letter}{{{name}}}"
    if re.fullmatch(_CATEGORY, name):
        return CharacterSet(spelled, _PROPERTY_SIZE)

    import regex

    try:
        known = re.fullmatch(r"\^?[\w =&-]+", name) and regex.compile(spelled)
    except regex.error:
        known = None
    if not known:
        raise RecipeError(f"it has the unknown property {spelled}")
    return CharacterSet(spelled, _PROPERTY_SIZE, unknown_to_rust=True)


def _text_of(letter: str, rest: str) -> str:
    if letter == "Q":
        return rest.removesuffix("\\E")
    if letter in "01234567":
        return chr(int(letter + rest, 8))
    if not rest:
        return "" if letter == "E" else _CONTROLS.get(letter, letter)
    if letter == "c":
        return chr(ord(rest) % 32)
    if "\\u" in rest:
        return bytes.fromhex(rest.replace("\\u", "")).decode("utf-16-be")
    code = int(rest.strip("{}"), 16)
    if code > 0x10FFFF:
        raise RecipeError(f"\\{letter}{rest} is not a character")
    return chr(code)


def _ranges(pairs: str) -> str:
    return "".join(
        escape(first, in_class=True) if first == last else escape_range(first, last)
        for first, last in zip(pairs[::2], pairs[1::2], strict=True)
    )


def _complement(pairs: str) -> str:
    firsts = [0, *(ord(last) + 1 for last in pairs[1::2])]
    lasts = [*(ord(first) - 1 for first in pairs[::2]), 0x10FFFF]
    return "".join(chr(a) + chr(b) for a, b in zip(firsts, lasts, strict=True) if a <= b)
