import shlex

from hypothesis import given, settings
from hypothesis import strategies as st

from benchsweep.measure.command_words import _words


@settings(derandomize=True, deadline=None, max_examples=500)
@given(st.text("ab -=$.\t\n'\"();<>|&\0é", max_size=14))
def test_the_quick_split_is_that_of_shlex_on_which_stored_identities_rest(script):
    lexer = shlex.shlex(script, posix=True, punctuation_chars=True)
    lexer.whitespace_split = True
    try:
        expected = list(lexer)
    except ValueError:
        expected = script.split()
    assert _words(script) == expected
