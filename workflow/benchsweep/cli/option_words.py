"""A result's advice names config keys. A command without a config has options in their place."""

import re

_OPTION_FOR = {
    r"`(budget|launches|margin|pin|timeout): ([\w.%]+)`": r"`--\1 \2`",
    r"`launches: \{min: (\d+), max: (\d+)\}`": r"`-m \1 -M \2`",
    r"`?allow_missing: true`?": "`--allow-missing`",
    r" To measure again when it is quiet, [^\n]*`benchsweep forget`\.": "",
}


def with_options(text: str) -> str:
    for key, option in _OPTION_FOR.items():
        text = re.sub(key, option, text)
    return text
