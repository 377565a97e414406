"""Puts the files that the page shows or offers inside it, as many as it has room for."""

import base64
import re
from pathlib import Path

_MOST_BYTES = 9_900_000
# An SVG with thousands of marks is slow to draw, as well as large.
_LARGEST_SVG = 400_000
_LARGEST_DOWNLOAD = 2_000_000
_TYPES = {
    ".svg": "image/svg+xml",
    ".png": "image/png",
    ".pdf": "application/pdf",
    ".csv": "text/csv;charset=utf-8",
    ".tex": "application/x-tex;charset=utf-8",
}
# No user's text can look like these, since its `<` would be escaped.
_IMAGE = re.compile(r'<img src="([^"]+)"([^>]*)>')
_DOWNLOAD = re.compile(r'<a href="([^"]+)"( download=[^>]*)>')


def with_attachments(page: str, results: Path) -> str:
    """Figures come first, and then downloads. What does not fit stays a link to its file."""
    return _with_downloads(_with_images(page, results), results)


def _with_images(page: str, results: Path) -> str:
    room = _MOST_BYTES - len(page.encode())
    svgs = {name: results / name for name, _ in _IMAGE.findall(page)}
    smaller = {name: min(svg, svg.with_suffix(".png"), key=_length) for name, svg in svgs.items()}
    files = {
        n: svg if svg.stat().st_size <= _LARGEST_SVG else smaller[n] for n, svg in svgs.items()
    }
    addresses = _addresses(files if sum(map(_length, files.values())) <= room else smaller, room)

    def image(match: re.Match[str]) -> str:
        if address := addresses.get(match[1]):
            return f'<img src="{address}"{match[2]}>'
        return f'<a href="{match[1]}">This figure did not fit in the page: see {match[1]}.</a>'

    return _IMAGE.sub(image, page)


def _with_downloads(page: str, results: Path) -> str:
    files = {name: results / name for name, _ in _DOWNLOAD.findall(page)}
    small = {name: file for name, file in files.items() if _length(file) <= _LARGEST_DOWNLOAD}
    addresses = _addresses(small, _MOST_BYTES - len(page.encode()))

    def download(match: re.Match[str]) -> str:
        if address := addresses.get(match[1]):
            return f'<a href="{address}"{match[2]}>'
        return f'<a href="{match[1]}" class="outside">'

    return _DOWNLOAD.sub(download, page)


def _addresses(files: dict[str, Path], room: int) -> dict[str, str]:
    """The largest stay out."""
    addresses = {}
    for name, file in sorted(files.items(), key=lambda pair: _length(pair[1])):
        if (room := room - _length(file)) >= 0:
            content = base64.b64encode(file.read_bytes()).decode()
            addresses[name] = f"data:{_TYPES[file.suffix]};base64,{content}"
    return addresses


def _length(file: Path) -> int:
    """As a data address."""
    return file.stat().st_size * 4 // 3 + 50
