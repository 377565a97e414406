"""Asks a tool a question that it may be unable to answer."""

import subprocess
from collections.abc import Mapping, Sequence


def output_of(
    words: Sequence[str],
    timeout: float | None,
    env: Mapping[str, str] | None = None,
    cwd: str | None = None,
    check: bool = False,
) -> bytes:
    """Empty where the tool is missing or too slow, and with `check` also where it fails."""
    try:
        return subprocess.run(
            words,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=timeout,
            env=env,
            cwd=cwd,
            check=check,
        ).stdout
    except (OSError, ValueError, subprocess.SubprocessError):
        return b""
