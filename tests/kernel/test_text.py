"""Text functions at their edges, and against plain Python."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from riata.errors import RecipeError
from tests.running import results, run_report, spelled

AS_TEXT = "settype col: s type: String"
HUGE = 2**63 - 1
words = st.text("abAB é\u0301.$", min_size=1, max_size=7)
short = st.text("abA\u0301.$", min_size=1, max_size=2)
counts = st.integers(0, 8)


@pytest.mark.parametrize(
    ("formula", "cell", "expected"),
    [
        ("PROPER(s)", " port a.B.\tÉTANG", " Port A.b.\tÉtang"),
        ("TRIM(s)", "\ufeff\x01 a\u200b b\u3000", "a\u200b b"),
        ("TRIMQUOTES(s)", "''5\"", "5"),
        ("REMOVESYMBOLS(s)", "e\u0301_ß×٣Ж 4", "e\u0301ß 4"),
        ("LEN(s)", "😀", 1),
        ("LEN(12.5)", "x", 4),
        ("LEFT(s, -1)", "abc", ""),
        ("RIGHT(s, 0)", "abc", ""),
        (f"RIGHT(s, {HUGE})", "abc", "abc"),
        (f"SUBSTRING(s, 1, {HUGE})", "abc", "bc"),
        ("SUBSTRING(s, 2, 1)", "abc", ""),
        ("SUBSTRING(s, NULL(), 2)", "abc", ""),
        ("PAD(s, 4)", "ab", "  ab"),
        ("PAD(s, 7, 'xy', right)", "ab", "abxyxyx"),
        ("PAD(s, 4, 0)", "ab", "00ab"),
        ("PAD(s, 4, '')", "ab", "ab"),
        ("PAD(s, -4, '0')", "ab", "ab"),
        ("PAD(s, NULL(), 'xy')", "ab", ""),
        ("PAD(s, 5, '0', right)", "1.5", "1.500"),
        ("REPEAT(s)", "ab", "ab"),
        ("REPEAT(s, -1)", "ab", ""),
        (f"REPEAT(s, {HUGE})", "", ""),
        ("MERGE([s, NULL(), 2.5, true], '-')", "a", "a--2.5-true"),
        ("MERGE([s, s], s)", "a", "aaa"),
        ("FIND(s, 'b', false, -1)", "abc", ""),
        ("FIND(s, 'b', false, 9)", "abc", ""),
        ("FIND(s, 'b', true)", "İB", 1),
        ("FIND(s, /(?<=a)b/)", "bab", 2),
        ("FIND(s, '')", "abc", ""),
        ("FIND([1, 22], 2)", "x", 3),
        ("RIGHTFIND(s, 'aa')", "aaa", 1),
        ("RIGHTFIND(s, `{digit}+`, false, 2)", "1 22 33", 2),
        ("FINDNTH(s, 'A', 2, left, true)", "aAa", 1),
        (f"FINDNTH(s, /a/, {HUGE}, right)", "aa", ""),
        ("STARTSWITH(1250, 12)", "x", True),
        ("ENDSWITH(s, /a|b/)", "abc", False),
        ("ENDSWITH(s, 'ΟΣ', true)", "οδος", True),
        ("SUBSTITUTE(s, 'a', '$0\\\\$')", "ab", "$0\\$b"),
        ("SUBSTITUTE(s, /(a)(b)/, '$2$1')", "abab", "baba"),
        ("SUBSTITUTE(s, /a+/, LEN(s))", "baab", "b4b"),
        ("SUBSTITUTE(s, '', 'x')", "ab", "ab"),
        ("SUBSTITUTE(s, /a*/, 'x')", "", ""),
        ("SUBSTITUTE(s, 0, 1)", "a00", "a11"),
        ("SUBSTITUTE(s, 'b', '_', false, 'a', 'c')", "abc ab bc", "a_c ab bc"),
        ("SUBSTITUTE(s, 'b', '_', false, '', 'c')", "abc ab bc", "a_c ab _c"),
        ("STRINGLESSTHAN(s, 'ab')", "Aa", True),
        ("STRINGLESSTHAN(s, 'f')", "é", True),
        ("STRINGLESSTHAN(s, '9')", "10", True),
        ("STRINGLESSTHAN(s, '1')", "~", True),
        ("STRINGLESSTHAN(s, '!')", " ", True),
        ("DOUBLEMETAPHONE(s)", "Fa-ça4de", '["FST","FST"]'),
        ("DOUBLEMETAPHONE(s)", "123", '["",""]'),
        ("DOUBLEMETAPHONEEQUALS(s, 'Schmidt', 'strong')", "Smith", False),
        ("DOUBLEMETAPHONEEQUALS(s, 'lantern', 'weak')", "barrel", False),
        ("DOUBLEMETAPHONEEQUALS(s, '')", "", True),
        ("DOUBLEMETAPHONEEQUALS(s, NULL())", "", False),
        ("CHAR(55296)", "x", ""),
        ("UNICODE(s)", "😀", 128512),
        ("BASE64ENCODE(s, false)", "kiln", "a2lsbg"),
        ("TRANSLITERATE(s, KatakanaToHiragana)", "ラーメン", "らーめん"),
        ("TRANSLITERATE(s, FullwidthToHalfwidth)", "パンダ　Ａ１あ", "ﾊﾟﾝﾀﾞ A1あ"),
        ("TRANSLITERATE(s, HalfwidthToFullwidth)", "ﾊﾟﾝﾀﾞﾊ A1", "パンダハ　Ａ１"),
    ],
)
def test_edge(formula, cell, expected):
    assert results(formula, before=AS_TEXT, s=[cell]) == [spelled(expected)]


def test_bytes_that_are_not_text_spoil_only_their_own_cell():
    assert results("BASE64DECODE(s)", s=["/w==", "a2ls\nbg", "a"]) == ["", "kiln", ""]


@pytest.mark.parametrize("formula", ["REPEAT(s, n)", "PAD(s, n, 'a')"])
def test_a_cell_past_the_limit_is_reported(formula):
    rows, report = run_report(f"set col: s value: {formula}", f"s,n|a,2|a,{HUGE}")
    assert [row[0] for row in rows[1:]] == ["aa", ""]
    assert "over 1,000,000 characters" in str(report)


@pytest.mark.parametrize(
    ("formula", "message"),
    [
        ("PAD(s, 2000000)", "over 1,000,000 characters"),
        ("FINDNTH(s, 'a', 0)", "counts matches from 1"),
        ("SUBSTITUTE(s, s, 'x', false, 'a')", "only with a constant pattern"),
    ],
)
def test_refused(formula, message):
    with pytest.raises(RecipeError, match=message):
        results(formula, s=["a"])


def found(position):
    return "" if position < 0 else position


@pytest.mark.parametrize(
    ("formula", "model"),
    [
        ("FIND(s, k, false, n)", lambda s, k, n: found(s.find(k, n))),
        ("FIND(s, k, true)", lambda s, k, n: found(s.lower().find(k.lower()))),
        ("FIND(s, /a/, false, n)", lambda s, k, n: found(s.find("a", n))),
        ("RIGHTFIND(s, k, false, n)", lambda s, k, n: found(s.rfind(k, 0, max(len(s) - n, 0)))),
        ("RIGHTFIND(s, /a/)", lambda s, k, n: found(s.rfind("a"))),
        (
            "FINDNTH(s, k, n + 1)",
            lambda s, k, n: [*(m.start() for m in re.finditer(re.escape(k), s)), *[""] * 9][n],
        ),
        ("SUBSTITUTE(s, k, k)", lambda s, k, n: s),
        ("SUBSTITUTE(s, k, '_', true)", lambda s, k, n: re.sub(f"(?i){re.escape(k)}", "_", s)),
        ("ENDSWITH(s, k)", lambda s, k, n: s.endswith(k)),
        ("PAD(s, n, k)", lambda s, k, n: (k * n)[: max(n - len(s), 0)] + s),
        ("REPEAT(s, n)", lambda s, k, n: s * n),
        ("SUBSTRING(s, 2, n)", lambda s, k, n: s[2:n]),
        ("BASE64DECODE(BASE64ENCODE(s, false))", lambda s, k, n: s),
    ],
)
@settings(max_examples=8)
@given(st.lists(st.tuples(words, short, counts), min_size=20, max_size=20))
def test_agrees_with_python(formula, model, rows):
    columns = dict(zip("skn", zip(*rows, strict=True), strict=True))
    before = "settype col: s,k type: String\nsettype col: n type: Integer"
    assert results(formula, before=before, **columns) == [spelled(model(*row)) for row in rows]
