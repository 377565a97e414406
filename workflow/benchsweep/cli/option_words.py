"""A result's advice names config keys. A command without a config has options in their place."""

import re

_OPTION_FOR = {
    r"`(budget|launches|margin|pin|timeout): ([\w.%]+)`": r"`--\1 \2`",
    r"`launches: \{min: (\d+), max: (\d+)\}`( with no `budget`)?": r"`-m \1 -M \2`",
    r"(set )?`?allow_missing: true`?": "add `--allow-missing`",
    r"(set )?`?fail_if_undecided: true`?": "add `--fail-if-undecided`",
    r"`drift`": "`--drift`",
    r"give each candidate about ([\d,]+) launches": (
        r"run each side about \1 times, into files such as `old/run-1.txt`"
    ),
    r" To measure again when it is quiet, [^\n]*`benchsweep forget`\.": "",
}


def with_options(text: str) -> str:
    for key, option in _OPTION_FOR.items():
        text = re.sub(key, option, text)
    return text
