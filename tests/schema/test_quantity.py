from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kubesim.registry.meta.quantity import Quantity

parse = Quantity.parse
amounts = st.builds(
    "{}{}".format, st.integers(-(10**6), 10**6), st.sampled_from(["", "n", "m", "k", "G", "Ki", "Gi", "e2"])
)


@pytest.mark.parametrize(
    ("text", "canonical"),
    [
        ("1000m", "1"),
        ("0.5", "500m"),
        ("1.5Gi", "1536Mi"),
        ("1024Mi", "1Gi"),
        ("0.1Ki", "102400m"),
        ("12E2", "1200"),
        ("1e3", "1e3"),
        ("+1", "+1"),
        ("0Gi", "0"),
        ("0.0000000001", "1n"),
        ("100Ei", "9223372036854775807"),
        ("1e999999999", "1e999999999"),
        ("1e-999999999", "1e-9"),
    ],
)
def test_text_is_canonical(text, canonical):
    assert str(parse(text)) == canonical


@pytest.mark.parametrize(
    ("text", "message"),
    [("", "must match"), ("1GB", "must match"), ("1 Gi", "must match"), ("1K", "suffix"), ("1" * 5000, "numeric part")],
)
def test_bad_text_is_refused(text, message):
    with pytest.raises(ValueError, match=message):
        parse(text)


def test_values_round_away_from_zero():
    assert (parse("1100m").value, parse("-1100m").value, parse("100u").milli_value) == (2, -2, 1)
    assert str(parse("1.0005").round_up_to_milli()) == "1001m"
    assert parse("1.5Ki").exact == Fraction(1536)


def test_a_sum_has_the_format_of_its_first_part_that_is_not_zero():
    assert str(Quantity() + parse("1Gi") + parse("1024")) == "1048577Ki"
    assert str(parse("1k") + parse("1Ki")) == "2024"


@settings(derandomize=True, database=None, deadline=None)
@given(amounts, amounts, st.integers(-5, 5))
def test_arithmetic_is_exact_and_survives_printing(first, second, factor):
    left, right = parse(first), parse(second)
    result = left * factor - right
    assert result.exact == left.exact * factor - right.exact
    assert parse(str(result)) == result
    assert (left < right) == ((left - right).sign < 0)
