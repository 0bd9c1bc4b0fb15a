"""Reads the values of parameters: formulas by precedence climbing, and the list items around."""

import math
import re
from collections.abc import Callable

from riata.errors import Place, RecipeError, suggest
from riata.wrangle import literals
from riata.wrangle.datasets import Prefixes
from riata.wrangle.limits import MAX_NESTING, nested_too_deeply
from riata.wrangle.operators import BINARY, UNARY, UNARY_PRECEDENCE, combine
from riata.wrangle.scanner import Scanner
from riata.wrangle.tree import (
    Alias,
    Array,
    Bool,
    Call,
    Name,
    Node,
    Number,
    Pattern,
    Range,
    Regex,
    String,
    Variable,
    Wildcard,
)

_REGEX = re.compile(rf"/((?:\\.|{literals.REGEX_CLASS}|[^/\\\n])++)/([a-z]*+\b(?![^\S\n]*+:))?")
_VARIABLE_FUNCTIONS = frozenset({"SOURCEROWNUMBER", "FILEPATH"})
_CLOSERS = {"(": ")", "[": "]"}
_MOST_DIGITS = 400


class FormulaParser:
    """`prefixes` is given in the steps whose columns may name a dataset."""

    def __init__(self, scanner: Scanner, prefixes: Prefixes | None = None) -> None:
        self._scanner = scanner
        self._prefixes = prefixes
        self._nesting = -1
        self._parentheses = 0
        self._open_questions = 0

    def item(self) -> Node:
        """One member of a comma-separated list."""
        scanner = self._scanner
        start = scanner.start
        if scanner.accept("*"):
            return Wildcard(place=scanner.place_since(start))
        node = self.formula()
        if not isinstance(node, Name) or node.dataset is not None:
            return node
        if scanner.accept("~"):
            last = self._column(qualified=False)
            return Range(node.name, last.name, place=scanner.place_since(start))
        if self._prefixes and scanner.accept("="):
            source = self._column(qualified=True)
            return Alias(node.name, source, place=scanner.place_since(start))
        return node

    def formula(self, precedence: int = 0) -> Node:
        """A formula whose operators all bind more tightly than `precedence`."""
        scanner = self._scanner
        start = scanner.start
        self._nesting += 1
        if self._nesting > MAX_NESTING:
            raise nested_too_deeply(scanner.place())
        node = self._operand()
        while (operator := BINARY.get(scanner.kind)) and operator.precedence > precedence:
            operands = [node]
            while BINARY.get(scanner.kind) is operator:
                scanner.advance()
                operands.append(self.formula(operator.precedence))
            node = combine(operator.function, operands)
        if precedence == 0 and scanner.accept("?"):
            node = Call("IF", (node, *self._branches()), place=scanner.place_since(start))
        self._nesting -= 1
        return node

    def string(self) -> String:
        place = self._scanner.place()
        self._scanner.advance()
        return String(decode(literals.read_string, place), place=place)

    def _branches(self) -> tuple[Node, Node]:
        self._open_questions += 1
        if_true = self.formula()
        self._open_questions -= 1
        if not self._scanner.accept(":"):
            raise self._scanner.unexpected("the ':' that goes with '?'")
        return if_true, self.formula()

    def _operand(self) -> Node:
        scanner = self._scanner
        kind, place = scanner.kind, scanner.place()
        if self._prefixes and (column := self._qualified(self._prefixes)):
            return column
        if kind == "word" or (kind == "label" and self._open_questions):
            word = scanner.value
            scanner.advance()
            if scanner.kind == "(" and not scanner.opens_line:
                return _call(word.upper(), self._bracketed(), scanner.place_since(place.start))
            return _word(word, place)
        if kind == "string":
            return self.string()
        if kind == "number":
            return self._number(1, place.start)
        if kind == "(":
            return self._parenthesized()
        if kind == "[":
            return Array(self._bracketed(), place=scanner.place_since(place.start))
        if kind in UNARY:
            return self._unary()
        if kind == "/":
            return self._regex()
        return self._single_token(place)

    def _single_token(self, place: Place) -> Node:
        scanner = self._scanner
        node: Node
        match scanner.kind:
            case "braced":
                node = Name(decode(literals.read_name, place), place=place)
            case "pattern":
                node = Pattern(scanner.value[1:-1], place=place)
            case "variable":
                name = Place(place.text, place.start + 1, place.end)
                node = Variable(decode(literals.read_name, name), place=place)
            case "label":
                raise scanner.error(f"a value is missing before '{scanner.value}:'")
            case _:
                raise scanner.unexpected("a value")
        scanner.advance()
        return node

    def _unary(self) -> Node:
        scanner = self._scanner
        symbol, start = scanner.kind, scanner.start
        scanner.advance()
        if symbol == "-" and scanner.kind == "number":
            return self._number(-1, start)
        operand = self.formula(UNARY_PRECEDENCE)
        return Call(UNARY[symbol], (operand,), place=scanner.place_since(start))

    def _number(self, sign: int, start: int) -> Number:
        scanner = self._scanner
        digits = scanner.value
        if len(digits) > _MOST_DIGITS or math.isinf(float(digits)):
            raise scanner.error("this number is too large", "Put it in quotes to keep it as text.")
        scanner.advance()
        value = int(digits) if digits.isdigit() else float(digits)
        return Number(sign * value, place=scanner.place_since(start))

    def _regex(self) -> Regex:
        scanner = self._scanner
        found = scanner.match(_REGEX, scanner.start)
        if not found:
            raise scanner.error("this regex is not closed", "End it with / on the same line.")
        scanner.resume(found.end())
        return Regex(found[1], found[2] or "", place=scanner.place_since(found.start()))

    def _parenthesized(self) -> Node:
        opener = self._scanner.place()
        self._parentheses += 1
        if self._parentheses > MAX_NESTING:
            raise nested_too_deeply(opener)
        self._scanner.advance()
        self._nesting -= 1  # parentheses add no level to the tree
        node = self.formula()
        self._nesting += 1
        self._parentheses -= 1
        self._close(opener, "an operator")
        return node

    def _bracketed(self) -> tuple[Node, ...]:
        scanner = self._scanner
        opener, closer = scanner.place(), _CLOSERS[scanner.kind]
        scanner.advance()
        items = [] if scanner.kind == closer else [self.item()]
        while scanner.accept(","):
            items.append(self.item())
        self._close(opener, "','")
        return tuple(items)

    def _close(self, opener: Place, alternative: str) -> None:
        scanner = self._scanner
        bracket = opener.text[opener.start]
        closer = _CLOSERS[bracket]
        if scanner.accept(closer):
            return
        if scanner.kind in ("end", "label") or scanner.at_verb():
            raise RecipeError(
                f"this '{bracket}' is not closed", place=opener, hint=f"Add the missing '{closer}'."
            )
        raise scanner.unexpected(f"{alternative} or '{closer}'")

    def _column(self, *, qualified: bool) -> Name:
        scanner = self._scanner
        if qualified and self._prefixes and (column := self._qualified(self._prefixes)):
            return column
        if scanner.kind not in ("word", "braced"):
            raise scanner.unexpected("a column")
        place = scanner.place()
        scanner.advance()
        return Name(decode(literals.read_name, place), place=place)

    def _qualified(self, prefixes: Prefixes) -> Name | None:
        scanner = self._scanner
        start = scanner.start
        if known := prefixes.match(scanner):
            dataset, column = known
        elif scanner.kind in ("word", "braced") and (
            after := prefixes.column_after(scanner, scanner.end)
        ):
            if scanner.kind == "word":
                raise scanner.error(
                    f"'{scanner.value}' is not a dataset of this step",
                    suggest(scanner.value, prefixes.names, "datasets"),
                )
            dataset, column = decode(literals.read_name, scanner.place()), after
        else:
            return None
        scanner.resume(column.end)
        return Name(decode(literals.read_name, column), dataset, place=scanner.place_since(start))


def decode(read: Callable[[str], str], place: Place) -> str:
    try:
        return read(place.text[place.start : place.end])
    except UnicodeError:
        raise RecipeError(
            "a \\u escape here is half of a character",
            place=place,
            hint="Write both halves of the surrogate pair, or the character itself.",
        ) from None


def _word(word: str, place: Place) -> Node:
    lowered = word.lower()
    if lowered not in literals.KEYWORDS:
        return Name(word, place=place)
    return Call("NULL", place=place) if lowered == "null" else Bool(lowered == "true", place=place)


def _call(function: str, arguments: tuple[Node, ...], place: Place) -> Node:
    if function in _VARIABLE_FUNCTIONS and not arguments:
        return Variable(function.lower(), place=place)
    return Call(function, arguments, place=place)
