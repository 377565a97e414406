"""The stanza logs of convnet-benchmarks, from Theano and Torch, and of its dilated variant."""

import re
from typing import Any, NamedTuple

from benchsweep.formats.reader import CUT_SHORT, UNENDED, Log, Reader
from benchsweep.formats.results import Entry, Results
from benchsweep.formats.values import printed_step

_THEANO_PASSES = ("fprop", "bprop inputs", "bprop weights")
_PASSES = (*_THEANO_PASSES, "updateOutput", "updateGradInput", "accGradParameters")


def _pattern(source: str) -> re.Pattern[str]:
    """For lines whose white space is collapsed. A space is optional, and `<name>` is a count."""
    source = re.sub(r"(?<!P)<(\w+)>", r"(?P<\1>[0-9]{1,18}+)", source)
    return re.compile(source.replace(" ", " ?"), re.IGNORECASE | re.ASCII)


_OPENING = _pattern(r"^CONFIG :|CONFIG : input|\* ker =|ModelType :")
_LAYER = _pattern(
    r"input = <channels_in> x <width> x <height> \* "
    r"ker = <kernel_channels> x <channels_out> x <kernel_width> x <kernel_height> "
    r"\( bs = <batch> , stride = <stride>(?: ,? scale = <scale>)? \)"
)
_NETWORK = _pattern(
    r"ModelType : (?P<model>.{1,200}?) (?:Kernels :.{0,200}?)?"
    r"Input shape : <batch> x <channels_in> x <width> x <height>"
)
_NUMBER = r"-?(?:[0-9]++(?:\.[0-9]*+|,(?![0-9]{3}\b)[0-9]++)?(?:e[-+][0-9]{1,3})?|nan|inf)"
_PASS = _pattern(rf"[\s:]({'|'.join(_PASSES)})(\(\))? :")
_DERIVED = _pattern(r":(?:TOTAL|Forward|Backward):")
_SECONDS = _pattern(rf"(?:[^\s:]{{1,40}} GFLOP/s )?\( tm = ({_NUMBER}) \)")
# stderr may be glued to a value, but `9x1` is a damaged number.
_MILLISECONDS = _pattern(rf"({_NUMBER})(?: ms)?(?:$| [^\w\s.,]*+(?!GFL)[a-z]{{3}})")
_LIKE_SECONDS = _pattern(r"GFLOP/s|\( tm =")
_LIKE_AN_END = re.compile(r"(?::|\(\)?)[ \d.]*+$")
_DEVICE = re.compile(r"(?:Using gpu device \d+|Running on device): (.+?)(?: \(CNMeM.*)?$")

_EMPTY_STANZA = (
    "A CONFIG stanza holds no result, so its problem is in no table. "
    "See the log for why it was skipped."
)
_REPEATED = (
    "A method and pass occur twice in one stanza, and count as iterations of one launch. "
    "Check that no CONFIG line is missing."
)


class _Result(NamedTuple):
    method: str
    part: str
    #: What follows the pass: a time or a failure.
    outcome: str
    #: Whether the dialect prints milliseconds as a bare number.
    is_bare: bool


def read(log: Log, results: Results) -> None:
    # A command may leave the stanza out, since the config gives its parameters.
    stanza: dict[str, Any] | None = {} if log.is_launch else None
    opened_at = 0
    seen: set[tuple[str, str]] = set()
    lines, unended = log.text.split("\n"), log.unended_line
    for number, raw in enumerate(lines, 1):
        line = " ".join(raw.split())
        try:
            if _OPENING.search(line):
                if opened_at and stanza and not seen:
                    results.warn(_EMPTY_STANZA, opened_at)
                stanza, opened_at, seen = None, number, set()
                stanza = _stanza(line)
            elif result := _split(line):
                if stanza is None:
                    raise ValueError("no readable CONFIG line comes before this result")
                entry = _entry(result, stanza)
                entry.line, entry.launch = number, opened_at
                if number == unended and entry.unit == "ms" and entry.steady:
                    _check_unended(lines, results)
                if (result.method, result.part) in seen:
                    results.warn(_REPEATED, number)
                seen.add((result.method, result.part))
                results.add(entry)
            elif (device := _DEVICE.match(line)) and device[1] not in results.gpus:
                results.gpus.append(device[1])
            elif number == len(lines) and line and any(name.startswith(line) for name, _ in seen):
                raise ValueError("the log ends inside this result")
        except ValueError as error:
            results.reject(number, raw, str(error))
            if number == len(lines):
                results.warn(CUT_SHORT, number)
    if opened_at and stanza and not seen:
        results.warn(_EMPTY_STANZA, opened_at)


def _stanza(line: str) -> dict[str, Any]:
    if network := _NETWORK.search(line):
        sizes = network.groupdict()
        return {"model": sizes.pop("model"), **{key: int(size) for key, size in sizes.items()}}
    if not (layer := _LAYER.search(line)):
        raise ValueError("expected: input = C x W x H * ker = C x K x W x H (bs = B, stride = S)")
    stanza = {key: int(size) for key, size in layer.groupdict("1").items()}
    if stanza["kernel_channels"] == stanza["channels_in"]:
        del stanza["kernel_channels"]
    return stanza


def _split(line: str) -> _Result | None:
    """None for noise and for sums of passes."""
    if "==>" in line:
        method, *rest = (piece.strip() for piece in line.split("==>", 2))
        if len(rest) == 2 and rest[0]:
            return _Result(method, _pass_name(rest[0]), rest[1], is_bare=True)
        if method:
            raise ValueError("expected: method ==> pass ==> milliseconds")
    elif found := _PASS.search(line):
        method, outcome = line[: found.start()].strip(), line[found.end() :]
        return _Result(method, _pass_name(found[1]), outcome, is_bare=bool(found[2]))
    elif (timing := _LIKE_SECONDS.search(line)) and not _DERIVED.search(line):
        method = line[: timing.start()].rpartition(":")[0]
        return _Result(method.strip(), "total", line[len(method) + 1 :], is_bare=False)
    elif any(name in line for name in _PASSES) and _LIKE_AN_END.search(line):
        raise ValueError("expected: method :pass(): milliseconds")
    return None


def _pass_name(spelt: str) -> str:
    return next((name for name in _PASSES if name.lower() == spelt.lower()), spelt)


def _entry(result: _Result, stanza: dict[str, Any]) -> Entry:
    if not result.method:
        raise ValueError("the method's name is missing")
    entry = Entry({"method": result.method, **stanza}, part=result.part)
    outcome = result.outcome.strip()
    if outcome.upper().startswith("FAILED"):
        entry.status, entry.message = "failed", outcome
        return entry
    if not (found := _SECONDS.match(outcome)):
        entry.unit = "ms"
        found = _MILLISECONDS.match(outcome) if result.is_bare else None
    if not found:
        raise ValueError(f"'{outcome[:40]}' is neither a plain time nor FAILED")
    printed = found[1].replace(",", ".")
    entry.steady = [float(printed)]
    # Theano cuts its times down to whole milliseconds, and some versions print those as `91.0`.
    entry.resolution = printed_step(re.sub(r"\.0$", "", printed))
    return entry


def _check_unended(lines: list[str], results: Results) -> None:
    """Tells a last line that lost digits from one that lost only its line end, by its width."""
    *earlier, last = (
        re.split(r"==>|\(\):", line)[-1].rstrip()
        for line in lines
        if "==>" in line or "():" in line or line is lines[-1]
    )
    widths = {len(field) for field in earlier if field[-1:].isdigit()}
    if len(widths) != 1 or not any(field.startswith("  ") for field in earlier):
        results.warn(UNENDED, len(lines))
    elif len(last) < min(widths):
        raise ValueError("the log ends inside this number")


def _recognises(log: Log) -> bool:
    head = " ".join(log.head.split())
    return bool(_LAYER.search(head) or _NETWORK.search(head))


READER = Reader(read, recognises=_recognises, compare={"among": ["method"]})
