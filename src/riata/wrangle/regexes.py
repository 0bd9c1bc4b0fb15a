"""Rewrites a `/regex/`, in the JavaScript, RE2 or PCRE flavour, into the one that we run."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from riata.errors import RecipeError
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

_ESCAPE = r"""\\(?:
    Q(?:(?!\\E).)*+(?:\\E)? | [pP](?:\{[^{}]*+\}|[A-Z]) | [xu]\{[0-9A-Fa-f]{1,6}\}
  | u[dD][89abAB][0-9A-Fa-f]{2}\\u[dD][c-fC-F][0-9A-Fa-f]{2} | u[0-9A-Fa-f]{4} | x[0-9A-Fa-f]{2}
  | c[A-Za-z] | 0[0-7]{0,2} | [1-3][0-7]{2} | .
)"""
_PIECE = rf"""(?sx)
    (?P<reference> \\(?![1-3][0-7]{{2}})[1-9][0-9]? | \\k<\w+> | \(\?P=\w+\) )
  | (?P<escape> {_ESCAPE} )
  | (?P<quantifier> (?:[*+?]|\{{[0-9]+(?:,[0-9]*)?\}})[?+]? )
  | (?P<comment> \(\?\#[^)]*+\) )
  | (?P<flags> \(\?[a-zA-Z]*+(?:-[a-z]++)?[:)] )
  | (?P<group> \((?:\?(?:P?<\w+>|<?[=!]|>))?(?!\?) )
  | (?P<anything> \[\^\](?!\[?[^\[\]\\]*+\]) )
  | (?P<class> \[\^?\]?(?:\[:\^?[a-z]+:\]|{_ESCAPE}|[^\]\\])*+\] )
  | (?P<character> . )
"""
_CLASS_MEMBER = rf"(?sx) \[:\^?[a-z]+:\] | {_ESCAPE} | ."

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
_ASSERTIONS = {"A": START, "z": END, "b": r"\b", "B": r"\B"}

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
class _Set:
    """Several characters, spelled for use inside a class."""

    members: str
    size: int = CLASS_SIZE


def translate(source: str, flags: str, *, ignore_case: bool) -> Expression:
    if unknown := set(flags) - set("gimsux"):
        raise RecipeError(f"it has the unknown flag '{min(unknown)}'")
    return _Translator(set(flags) | ({"i"} if ignore_case else set())).run(source)


class _Translator:
    def __init__(self, flags: set[str]) -> None:
        self._builder = Builder()
        self._ignore_case = "i" in flags
        self._flags = flags
        # For each open group: the flags to go back to, and whether case was ignored inside it.
        self._outer: list[tuple[set[str], bool]] = []
        self._ignoring = self._ignore_case
        self._names: dict[str, int] = {}
        self._highest_reference = 0

    def run(self, source: str) -> Expression:
        previous = ""
        for kind, piece in self._pieces(source):
            if kind == "quantifier" and previous in ("quantifier", "flags"):
                raise RecipeError(f"'{piece}' has nothing to repeat")
            self._add(kind, piece)
            previous = kind
        self._end_case_switch()
        if self._highest_reference > self._builder.groups:
            raise RecipeError(f"it refers to group {self._highest_reference}, which it lacks")
        return self._builder.finish(ignore_case=self._ignore_case)

    def _pieces(self, source: str) -> Iterator[tuple[str, str]]:
        pieces, position = re.compile(_PIECE), 0
        while found := pieces.match(source, position):
            position = found.end()
            if "x" in self._flags and found[0] == "#":
                position = source.find("\n", position) + 1 or len(source)
            elif found.lastgroup != "comment" and not ("x" in self._flags and found[0].isspace()):
                yield str(found.lastgroup), found[0]

    def _add(self, kind: str, piece: str) -> None:
        match kind:
            case "reference":
                self._reference(piece)
            case "escape":
                self._escape(piece)
            case "quantifier":
                self._builder.backtracks |= len(piece) > 1 and piece.endswith("+")
                self._builder.repeat(piece)
            case "flags":
                self._set_flags(piece)
            case "group":
                self._group(piece)
            case "anything":
                self._builder.atom(ANY_CHARACTER)
            case "class":
                self._class(piece)
            case _:
                self._character(piece)

    def _character(self, character: str) -> None:
        builder, by_line = self._builder, "m" in self._flags
        match character:
            case ".":
                builder.atom(ANY_CHARACTER if "s" in self._flags else ".")
            case "^":
                builder.sequence("(?m:^)" if by_line else START)
            case "$":
                builder.sequence("(?m:$)" if by_line else END)
            case "|":
                self._end_case_switch()
                builder.alternate()
                self._begin_case_switch()
            case ")":
                self._end_case_switch()
                builder.close()
                self._flags, self._ignoring = self._outer.pop()
            case "(":
                raise RecipeError("it has a kind of '(?' group that is not supported")
            case "[":
                raise RecipeError("a '[' is not closed")
            case "\\":
                raise RecipeError("it ends with a backslash")
            case _:
                builder.text(character)

    def _group(self, opening: str) -> None:
        if name := re.fullmatch(r"\(\?P?<(\w+)>", opening):
            self._names[name[1]] = self._builder.groups + 1
            opening = "("
        self._builder.backtracks |= opening != "("
        self._open(opening, self._flags)

    def _open(self, opening: str, flags: set[str]) -> None:
        self._builder.open(opening)
        self._outer.append((self._flags, self._ignoring))
        self._flags, self._ignoring = flags, "i" in flags

    def _set_flags(self, piece: str) -> None:
        added, _, removed = piece[2:-1].partition("-")
        if not set(added + removed) <= set("imsux"):
            raise RecipeError(f"'{piece}' is not supported")
        flags = (self._flags | set(added)) - set(removed)
        if piece.endswith(":"):
            same_case = ("i" in flags) == ("i" in self._flags)
            self._open("(?:" if same_case else _case_group(flags), flags)
        else:
            self._end_case_switch()
            self._flags = flags
            self._begin_case_switch()

    # A bare `(?i)` lasts to the end of its group, so it becomes a group in each branch.
    def _begin_case_switch(self) -> None:
        if ("i" in self._flags) != self._ignoring:
            self._builder.open(_case_group(self._flags))

    def _end_case_switch(self) -> None:
        if ("i" in self._flags) != self._ignoring:
            self._builder.close()

    def _reference(self, piece: str) -> None:
        name = piece[1:] if piece[1].isdigit() else re.split("[<=]", piece)[1][:-1]
        number = int(name) if re.fullmatch("[1-9][0-9]?", name) else self._names.get(name)
        if number is None:
            raise RecipeError(f"it refers to the group '{name}', which it lacks")
        self._highest_reference = max(self._highest_reference, number)
        self._builder.backtracks = True
        self._builder.atom(rf"\g<{number}>")

    def _escape(self, piece: str) -> None:
        builder, letter = self._builder, piece[1]
        if letter in _ASSERTIONS:
            builder.sequence(_ASSERTIONS[letter])
        elif letter == "Z":
            builder.backtracks = True
            builder.sequence(rf"(?=\n?{END})")
        elif letter == "R":
            builder.atom(r"(?:\r\n|[\n-\r\x85\u2028\u2029])")
        elif letter in "GKX":
            raise RecipeError(f"'{piece}' is not supported")
        elif letter in "DWH":
            builder.atom(f"[^{_ranges(_NAMED_CLASSES[_SHORTHANDS[letter.lower()]])}]")
        elif isinstance(member := self._member(piece), _Set):
            builder.atom(f"[{member.members}]", member.size)
        else:
            builder.text(member)

    def _class(self, written: str) -> None:
        negation = "^" if written[1] == "^" else ""
        pieces = re.findall(_CLASS_MEMBER, written[1 + len(negation) : -1])
        members = [self._member(piece) for piece in pieces]
        spelled, size, index = [], 0, 0
        while index < len(members):
            member, last = members[index], members[min(index + 2, len(members) - 1)]
            is_range = index + 2 < len(members) and pieces[index + 1] == "-"
            if isinstance(member, _Set):
                spelled.append(member.members)
                size += member.size
            elif is_range and isinstance(last, str) and len(member) == len(last) == 1:
                spelled.append(escape_range(member, last))
                index += 2
            else:
                spelled.extend(escape(character, in_class=True) for character in member)
            index += 1
        if not spelled:
            raise RecipeError("it has an empty class")
        self._builder.atom(f"[{negation}{''.join(spelled)}]", CLASS_SIZE + size + len(spelled))

    def _member(self, piece: str) -> str | _Set:
        """The text, or the set of characters, that an escape or a member of a class stands for."""
        if len(piece) == 1:
            return piece
        if piece[0] == "[":
            return self._named_class(piece.strip("[:^]"), negated="^" in piece)
        letter, rest = piece[1], piece[2:]
        if letter in "dwhDWH":
            return self._named_class(_SHORTHANDS[letter.lower()], negated=letter.isupper())
        if letter in "sS":
            return _Set(piece)
        if letter in "pP" and rest:
            return self._property(letter, rest.strip("{}"))
        return _text_of(letter, rest)

    def _named_class(self, name: str, *, negated: bool) -> _Set:
        if name not in _NAMED_CLASSES:
            raise RecipeError(f"it has the unknown class [:{name}:]")
        pairs = _NAMED_CLASSES[name]
        if negated:
            has_letters = "i" in self._flags and name in ("alnum", "alpha", "ascii", "word")
            pairs = _complement(pairs + _FOLD_TO_ASCII if has_letters else pairs)
        return _Set(_ranges(pairs))

    def _property(self, letter: str, name: str) -> _Set:
        spelled = f"\\{letter}{{{name}}}"
        if not re.fullmatch(_CATEGORY, name):
            import regex

            try:
                known = re.fullmatch(r"\^?[\w =&-]+", name) and regex.compile(spelled)
            except regex.error:
                known = None
            if not known:
                raise RecipeError(f"it has the unknown property {spelled}")
            self._builder.backtracks = True  # Rust knows fewer names
        return _Set(spelled, _PROPERTY_SIZE)


def _case_group(flags: set[str]) -> str:
    return "(?i:" if "i" in flags else "(?-i:"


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
