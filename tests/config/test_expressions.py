import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchsweep.config.expressions import Expression
from benchsweep.errors import UserError

POINT = {"n": 12, "kind": "blocked", "on": True, "gone": None}


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("2 * n**2 + n // 5 - n % 5", 288),
        ("8 < n <= 12 and not (kind in ['a', 'b'])", True),
        ("'lock' in kind or n / 0", True),
        ("ceil(log2(n)) + max(1, abs(-3)) + min(n, 2)", 9),
        ("on == true", True),
        ("1 if gone == null else 2", 1),
        ("gone * 2", None),
        ("(gone or 8) * (on and n)", 96),
        ("(n, 1) == (1, n)", False),
        ("(kind, n) in [('naive', 1), ('blocked', 12)]", True),
        ("gone < 1 or gone >= 1", False),
    ],
)
def test_values(text, value):
    assert Expression(text)(POINT) == value


@pytest.mark.parametrize(
    "text",
    [
        *("kind.upper()", "kind[0]", "(lambda: 1)()", "open('x')", "[n for n in kind]", "n = 1"),
        *("9**9**9", "kind * 10**10", "'%9999999999d' % n", "n / 0", "kind < 1", "log2(0)"),
        *("[1] * 10**10", "n > 99, on"),
        pytest.param("-" * 1500 + "1", id="deep"),
    ],
)
def test_what_is_unsafe_or_meaningless_is_refused(text):
    with pytest.raises(UserError):
        Expression(text)(POINT)


arithmetic = st.recursive(
    st.sampled_from(["n", "1", "7", "2.5"]),
    lambda inner: st.builds(
        "({} {} {})".format, inner, st.sampled_from(["+", "-", "*", "<", "=="]), inner
    ),
    max_leaves=8,
)


@settings(derandomize=True, deadline=None)
@given(arithmetic)
def test_arithmetic_agrees_with_python(text):
    assert Expression(text)(POINT) == eval(text, {"n": 12})
