"""An export names a function's arguments, and Wrangle orders them.

The names of many functions' arguments are undocumented. They are placed by what they say or by
elimination, and where that leaves a choice the step is refused: a guess would be a wrong result.
"""

import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass

from riata.wrangle.tree import Array, Bool, Name, Node, Number, String


class Untranslatable(Exception):
    """A step or a rule has no sure equivalent in Wrangle. The argument says why."""


@dataclass(frozen=True, slots=True)
class _Slot:
    words: frozenset[str]
    """Any of these, in an argument's name, means this place."""
    optional: bool
    default: Node | None
    """What to write when only a later argument is given."""


def _required(words: str) -> _Slot:
    return _Slot(frozenset(words.split()), optional=False, default=None)


def _optional(words: str, default: Node | None = None) -> _Slot:
    return _Slot(frozenset(words.split()), optional=True, default=default)


_SUBJECT = _required("col operand lhs")
_TEST = _required("row")
_PATTERN = _required("on pattern rhs")
_IGNORE_CASE = _optional("ignore", Bool(False))
_UNIT = _required("measure unit units")
_TYPE = _required("type")
_OTHERWISE = _required("true")
_START, _END = _required("start from begin"), _required("end stop to")
_FRAME = (
    _optional("before preceding", Number(-1)),
    _optional("after following", Number(0)),
)
_DATE = (_required("year years"), _required("month months"), _required("date day days"))
_TIME = (_required("hour hours"), _required("minute minutes"), _required("second seconds"))
_SPAN = (_required("start from lhs"), _required("end to rhs"))
_DAYS = _required("days delta n")
_WEEKEND = _optional("weekend weekends working mask", String("0000011"))
_HOLIDAYS = _optional("holiday holidays", Array(()))
_GROUPING, _DECIMAL = "group grouping thousands", "decimal"

# A subject with one more argument and perhaps a row test needs no entry: see _by_roles.
_SIGNATURES: dict[str, tuple[_Slot, ...]] = {
    name: slots
    for names, slots in {
        "IF": (_required("predicate"), _required("true"), _optional("false")),
        "IFMISMATCHED IFVALID": (_SUBJECT, _TYPE, _OTHERWISE),
        "RANGE": (_START, _END, _optional("step")),
        "RANDBETWEEN": (_required("low lower min lhs start"), _required("high upper max rhs end")),
        "POW": (_required("base col operand lhs"), _required("exponent exp power rhs")),
        "NUMFORMAT": (
            _SUBJECT,
            _required("format"),
            _optional(_GROUPING, String(",")),
            _optional(_DECIMAL),
        ),
        "NUMVALUE": (_SUBJECT, _required(_GROUPING), _required(_DECIMAL)),
        "DATE": _DATE,
        "TIME": _TIME,
        "DATETIME": _DATE + _TIME,
        "DATEADD SESSION": (_SUBJECT, _required("delta"), _UNIT),
        "DATEDIF": (*_SPAN, _UNIT),
        "NETWORKDAYS": (*_SPAN, _HOLIDAYS),
        "NETWORKDAYSINTL": (*_SPAN, _WEEKEND, _HOLIDAYS),
        "WORKDAY": (_required("col start lhs"), _DAYS, _HOLIDAYS),
        "WORKDAYINTL": (_required("col start lhs"), _DAYS, _WEEKEND, _HOLIDAYS),
        "CONVERTTIMEZONE": (_SUBJECT, _required("from source"), _required("to target")),
        "MATCHES STARTSWITH ENDSWITH EXACT": (_SUBJECT, _PATTERN, _IGNORE_CASE),
        "FIND RIGHTFIND": (_SUBJECT, _PATTERN, _IGNORE_CASE, _optional("start index")),
        "FINDNTH": (
            _SUBJECT,
            _PATTERN,
            _required("n nth number"),
            _optional("direction from side", Name("left")),
            _IGNORE_CASE,
        ),
        "SUBSTRING": (_SUBJECT, _START, _END),
        "ARRAYSLICE": (_SUBJECT, _START, _optional("end stop to")),
        "SUBSTITUTE": (
            _SUBJECT,
            _PATTERN,
            _required("with"),
            _IGNORE_CASE,
            _optional("before"),
            _optional("after"),
        ),
        "PAD": (
            _SUBJECT,
            _required("length len width"),
            _optional("fill with string char character", String(" ")),
            _optional("side direction"),
        ),
        "DOUBLEMETAPHONEEQUALS": (_SUBJECT, _required("rhs"), _optional("threshold")),
        "ARRAYSTOMAP": (_required("keyarray"), _required("valuearray"), _optional("defaultkey")),
        "PERCENTILE QUARTILE": (
            _SUBJECT,
            _required("percentile quartile int"),
            _required("method interpolation"),
        ),
        "APPROXIMATEPERCENTILE APPROXIMATEQUARTILE": (
            _SUBJECT,
            _required("percentile quartile int"),
            _optional("error bound"),
        ),
        "FILL ROLLINGAVERAGE ROLLINGSUM ROLLINGMIN ROLLINGMAX ROLLINGMODE ROLLINGCOUNTA "
        "ROLLINGSTDEV ROLLINGSTDEVSAMP ROLLINGVAR ROLLINGVARSAMP "
        "ROLLINGMINDATE ROLLINGMAXDATE ROLLINGMODEDATE": (_SUBJECT, *_FRAME),
        "ROLLINGKTHLARGEST ROLLINGKTHLARGESTUNIQUE": (_SUBJECT, _required("k int"), *_FRAME),
        "ROLLINGLIST": (_SUBJECT, _optional("limit", Number(1000)), *_FRAME),
    }.items()
    for name in names.split()
}


def in_wrangle_order(function: str, arguments: Mapping[str, Node]) -> tuple[Node, ...]:
    slots = _SIGNATURES.get(function)
    ordered = _by_signature(arguments, slots) if slots else _by_roles(arguments)
    if ordered is None:
        raise Untranslatable(
            f"the order of the arguments of {function} ({', '.join(arguments)}) is not known"
        )
    return tuple(ordered)


def _by_roles(arguments: Mapping[str, Node]) -> list[Node] | None:
    """The subject comes first and a row test last; `col1` comes before `col2`."""
    subjects = [name for name in arguments if name in _SUBJECT.words]
    tests = [name for name in arguments if name in _TEST.words]
    others = sorted(arguments.keys() - {*subjects, *tests})
    if len(subjects) > 1 or (len(others) > 1 and not _are_numbered(others)):
        return None
    return [arguments[name] for name in (*subjects, *others, *tests)]


def _by_signature(arguments: Mapping[str, Node], slots: tuple[_Slot, ...]) -> list[Node] | None:
    placed: dict[int, str] = {}
    for words_of in (_whole_name, _words_in_name):
        fits = [
            (index, name)
            for index, slot in enumerate(slots)
            for name in arguments
            if index not in placed and name not in placed.values() and slot.words & words_of(name)
        ]
        claims = Counter(party for fit in fits for party in fit)
        placed.update((index, name) for index, name in fits if claims[index] == claims[name] == 1)
    left = sorted(arguments.keys() - placed.values())
    free = [index for index in range(len(slots)) if index not in placed]
    needed = [index for index in free if not slots[index].optional]
    if left:
        places = free if len(free) == len(left) else needed
        if len(places) != len(left) or (len(left) > 1 and not _are_numbered(left)):
            return None
        placed.update(zip(places, left, strict=True))
    ordered = []
    for index in range(max(placed, default=-1) + 1):
        node = arguments[placed[index]] if index in placed else slots[index].default
        if node is None:
            return None
        ordered.append(node)
    return ordered


def _whole_name(name: str) -> set[str]:
    return {name.lower()}


def _words_in_name(name: str) -> set[str]:
    return {word.lower() for word in re.findall(r"[A-Z]?[a-z]+", name)}


def _are_numbered(names: list[str]) -> bool:
    return all(name[-1:].isdigit() for name in names) and len({name[:-1] for name in names}) == 1
