"""The figures as data addresses, as many as the page has room for."""

import base64
from collections.abc import Sequence
from pathlib import Path

# An SVG with thousands of marks is slow to draw, as well as large.
_LARGEST_SVG = 400_000
_TYPES = {".svg": "svg+xml", ".png": "png"}


def embedded(svgs: Sequence[Path], room: int) -> dict[Path, str]:
    """Where `room` bytes are too few, each takes its smaller file, and the largest stay out."""
    smaller = {svg: min(svg, svg.with_suffix(".png"), key=_length) for svg in svgs}
    files = {svg: svg if svg.stat().st_size <= _LARGEST_SVG else smaller[svg] for svg in svgs}
    if sum(map(_length, files.values())) > room:
        files = smaller
    addresses = {}
    for svg, file in sorted(files.items(), key=lambda pair: _length(pair[1])):
        if (room := room - _length(file)) >= 0:
            content = base64.b64encode(file.read_bytes()).decode()
            addresses[svg] = f"data:image/{_TYPES[file.suffix]};base64,{content}"
    return addresses


def _length(file: Path) -> int:
    """In base 64."""
    return file.stat().st_size * 4 // 3
