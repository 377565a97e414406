import subprocess

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchsweep.config.templates import ShellTemplate, Template, WordsTemplate
from benchsweep.errors import UserError


def test_a_value_stays_inside_its_word_unless_split_on_request():
    template = WordsTemplate("prog --name={v} '{v} x' {flags:words} {none:words} {none}")
    words = template.words_of({"v": "a b;'", "flags": "-O3 '-D x'", "none": ""})
    assert words == ["prog", "--name=a b;'", "a b;' x", "-O3", "-D x", ""]


@pytest.mark.parametrize(
    ("text", "filled"),
    [
        ("{{v}} {v}", "{v} 1"),
        ("{{{v}}}", "{1}"),
        ("${v} awk '{print $1}'", "${v} awk '{print $1}'"),
        ('{"a": {"b": {v}}}', '{"a": {"b": 1}}'),
    ],
)
def test_braces_that_are_no_slot_stay(text, filled):
    assert Template(text).text_of({"v": "1"}) == filled


def test_quoted_operators_need_no_shell():
    assert WordsTemplate("grep 'a|b' \"c;d\" e\\&").words_of({}) == ["grep", "a|b", "c;d", "e&"]


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.text("ab '\"\\$`;&|()*#!{}\né", min_size=1, max_size=12))
def test_a_real_shell_gets_each_value_as_text_in_any_quotes(value):
    script = """# don't trip
    printf '%s\\0' {v} 'x{v}' "x{v}" "$(printf '%s.' {v})" """
    line = ShellTemplate(script).line_of({"v": value})
    printed = subprocess.run(["sh", "-c", line], capture_output=True, check=True).stdout.decode()
    assert printed.split("\0") == [value, f"x{value}", f"x{value}", f"{value}.", ""]


def test_a_value_that_no_quotes_could_protect_is_refused():
    template = ShellTemplate("echo `echo {v}`")
    assert template.line_of({"v": "plain"}) == "echo `echo plain`"
    with pytest.raises(UserError, match="cannot be quoted safely"):
        template.line_of({"v": "a`b"})
