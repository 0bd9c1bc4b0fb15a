"""How names, strings and comments are spelled, each in both directions."""

import re

WORD = r"[^\W\d]\w*+"
BRACED = r"\{(?:[^}\\\n]|\\.)*+\}"
STRING = r"""(?:'(?:[^'\\\n]|\\.)*+'|"(?:[^"\\\n]|\\.)*+")"""
PATTERN = r"`(?:[^`\\\n]|\\.)*+`"
# A slash inside a character class, as in /[^/]+/, does not end the regex.
REGEX_CLASS = r"\[(?:[^\[\]\\\n]|\\.)*+\]"
RECORD_OPENING = r"""\{\s*+['"]\w++['"]\s*+:"""
KEYWORDS = frozenset({"true", "false", "null"})

_WORD = re.compile(WORD)
_CONTROLS = {"n": "\n", "r": "\r", "t": "\t"}
_CONTROL_ESCAPES = {character: f"\\{letter}" for letter, character in _CONTROLS.items()}
_CODE = r"u[0-9A-Fa-f]{4}"
_INVISIBLE = r"[\x00-\x1f\x7f-\xa0\u200b\u2028\u2029\ufeff]"


def read_string(written: str) -> str:
    """The value of a quoted string. `\\$` stays as it is, for replacement text to read."""
    return _unescaped(rf"\\({_CODE}|[^$])", written[1:-1])


def write_string(value: str) -> str:
    def escape(found: re.Match[str]) -> str:
        return _CONTROL_ESCAPES.get(found[0]) or _escape(found)

    return "'" + re.sub(rf"'|\\(?!\$)|{_INVISIBLE}", escape, value) + "'"


def read_name(written: str) -> str:
    """A bare or a braced name. A backslash that begins no escape is part of the name."""
    return _unescaped(rf"\\({_CODE}|[}}\\])", written[1:-1]) if written[0] == "{" else written


def write_name(name: str) -> str:
    if _WORD.fullmatch(name) and name.lower() not in KEYWORDS:
        return name
    return write_braced(name)


def write_braced(name: str) -> str:
    needs_escape = rf"}}|{_INVISIBLE}|\\(?=[}}\\]|{_CODE}|{_INVISIBLE}|\Z)"
    inside = re.sub(needs_escape, _escape, name)
    if re.match(RECORD_OPENING, "{" + inside):
        inside = _code(inside[0]) + inside[1:]
    return f"{{{inside}}}"


def write_pattern(source: str) -> str:
    return f"`{_fenced(source, '`', protected='')}`"


def write_regex(source: str) -> str:
    # `//` and `/*` would open comments.
    padding = "(?:)" if source[:1] in ("", "*") else ""
    return f"/{padding}{_fenced(source, '/', protected=REGEX_CLASS + '|')}/"


def read_block_comment(written: str) -> str:
    return re.sub(r"\*\\(\\*+)/", r"*\1/", written[2:-2])


def write_block_comment(text: str) -> str:
    return "/*" + re.sub(r"\*(\\*+)/", r"*\\\1/", text) + "*/"


def _fenced(source: str, fence: str, protected: str) -> str:
    """The source with escapes added wherever it would otherwise end early."""

    def escape_break(found: re.Match[str]) -> str:
        return _CONTROL_ESCAPES[found[1]] if found[1] else found[0]

    one_line = re.sub(r"\\?([\n\r])|\\.", escape_break, source)
    return re.sub(rf"({protected}\\.)|[{fence}\\]", lambda m: m[1] or "\\" + m[0], one_line)


def _unescaped(escapes: str, text: str) -> str:
    """Raises UnicodeError if the escapes spell half a surrogate pair."""
    if "\\" not in text:
        return text

    def character(found: re.Match[str]) -> str:
        code = found[1]
        return chr(int(code[1:], 16)) if len(code) > 1 else _CONTROLS.get(code, code)

    return re.sub(escapes, character, text).encode("utf-16", "surrogatepass").decode("utf-16")


def _escape(found: re.Match[str]) -> str:
    return "\\" + found[0] if found[0].isprintable() else _code(found[0])


def _code(character: str) -> str:
    return f"\\u{ord(character):04X}"
