"""Random numbers are evenly spread, and depend on nothing but seed, place and row."""

from collections import Counter

from tests.running import results


def test_a_seed_gives_the_same_numbers_whatever_surrounds_the_call():
    few = results("RAND(7)", n=range(3))
    many = results("RAND(7)", before="derive value: RAND() as: 'other'", n=range(200_000))
    assert many[:3] == few
    assert len(set(many)) == len(many)
    assert results("RAND(8)", n=range(3)) != few


def test_two_calls_without_a_seed_differ():
    assert set(results("RAND() == RAND()", n=range(100))) == {"false"}


def test_numbers_are_evenly_spread():
    tenths = Counter(results("FLOOR(RAND(1) * 10)", n=range(100_000)))
    assert sorted(tenths) == list("0123456789")
    assert all(9_500 < count < 10_500 for count in tenths.values())


def test_both_bounds_are_included():
    assert set(results("RANDBETWEEN(-1.5, 1)", n=range(300))) == {"-1", "0", "1"}


def test_the_widest_bounds_do_not_overflow():
    assert len(set(results(f"RANDBETWEEN({1 - 2**63}, {2**63 - 1})", n=range(50)))) == 50


def test_bounds_the_wrong_way_round_give_null():
    assert results("RANDBETWEEN(n, 1)", n=[2]) == [""]
