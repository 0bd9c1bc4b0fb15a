"""Rewrites a `/regex/`, in the JavaScript, RE2 or PCRE flavour, into the one that we run."""

import re
from collections.abc import Iterator

from riata.errors import RecipeError
from riata.wrangle.characters import ESCAPE, CharacterSet, read_class, read_member
from riata.wrangle.expression import ANY_CHARACTER, END, START, Builder, Expression

_PIECE = rf"""(?sx)
    (?P<reference> \\(?![1-3][0-7]{{2}})[1-9][0-9]? | \\k<\w+> | \(\?P=\w+\) )
  | (?P<escape> {ESCAPE} )
  | (?P<quantifier> (?:[*+?]|\{{[0-9]+(?:,[0-9]*)?\}})[?+]? )
  | (?P<comment> \(\?\#[^)]*+\) )
  | (?P<flags> \(\?[a-zA-Z]*+(?:-[a-z]++)?[:)] )
  | (?P<group> \((?:\?(?:P?<\w+>|<?[=!]|>))?(?!\?) )
  | (?P<anything> \[\^\](?!\[?[^\[\]\\]*+\]) )
  | (?P<class> \[\^?\]?(?:\[:\^?[a-z]+:\]|{ESCAPE}|[^\]\\])*+\] )
  | (?P<character> . )
"""
_ASSERTIONS = {"A": START, "z": END, "b": r"\b", "B": r"\B"}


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
                self._add_set(read_class(piece, ignore_case="i" in self._flags))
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
        elif isinstance(member := read_member(piece, ignore_case="i" in self._flags), str):
            builder.text(member)
        else:
            self._add_set(member)

    def _add_set(self, characters: CharacterSet) -> None:
        self._builder.backtracks |= characters.unknown_to_rust
        self._builder.atom(f"[{characters.members}]", characters.size)


def _case_group(flags: set[str]) -> str:
    return "(?i:" if "i" in flags else "(?-i:"
