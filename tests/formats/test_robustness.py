"""What holds for every reader, whatever bytes it is given."""

import contextlib
import re
from collections import Counter

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from benchsweep.errors import UserError
from benchsweep.formats import registry
from benchsweep.formats.block import REPORTED, block_of, join
from benchsweep.formats.reader import Log
from benchsweep.formats.results import Results
from benchsweep.tables.sources.files import parse_file
from tests.formats.support import LOGS
from tests.tables.sweeps import read

PATTERN = {
    "context": r"size (?P<size>\S+)",
    "result": r"^(?P<how>\w+) took (?P<value>\S+) (?P<unit>\S+)",
}
SAMPLES = {
    "benchmarkdotnet.csv": ("benchmarkdotnet", {}),
    "benchmarkdotnet.json": ("benchmarkdotnet", {}),
    "cargo_bench.txt": ("cargo-bench", {}),
    "convnet.log": ("convnet", {}),
    "criterion.csv": ("criterion", {}),
    "criterion.txt": ("criterion", {}),
    "gbench.csv": ("gbench", {}),
    "gbench.json": ("gbench", {}),
    "gbench.txt": ("gbench", {}),
    "go.json": ("go", {}),
    "go.txt": ("go", {}),
    "go_verbose.txt": ("go", {}),
    "gridbench.csv": ("gridbench", {"unit": "us"}),
    "hyperfine.csv": ("hyperfine", {}),
    "hyperfine.json": ("hyperfine", {}),
    "hyperfine2.json": ("hyperfine", {}),
    "jmh.json": ("jmh", {}),
    "jmh.txt": ("jmh", {}),
    "kernel_tuner.json": ("kernel-tuner", {}),
    "mlapse.csv": ("mlapse", {}),
    "mlapse.txt": ("mlapse", {}),
    "ncu.csv": ("ncu", {}),
    "nvbench.json": ("nvbench", {}),
    "pattern.txt": ("pattern", PATTERN),
    "pyperf.json": ("pyperf", {}),
    "pytest_benchmark.json": ("pytest-benchmark", {}),
    "snakemake.tsv": ("snakemake", {}),
    "systemds.txt": ("systemds", {"details": True}),
    "t4.json": ("kernel-tuner", {}),
    "table.csv": ("table", {"value": "millis", "unit": "ms"}),
}
each_sample = pytest.mark.parametrize("file", SAMPLES)

TOKEN = re.compile(rb'"[^"\n]*"|[-\w.+]+|\S')
ODD_TOKENS = [
    *(b"", b"null", b"true", b"[]", b"{}", b"[[1]]", b'{"a": 1}', b'""', b'"x"', b'"\\ud800"'),
    *(b"-1", b"0", b"NaN", b"-inf", b"1e999", b"1e-320", b"9" * 400, b"1,234", "٣²".encode()),
    *(b'"', b",", b"\n", b"\t", b"[", b"}", b"\0", b"\xff", b"\x1b[", b"==>", b"Benchmark"),
    "ınf".encode(),
]
EDITS = st.lists(
    st.tuples(st.integers(0, 10**4), st.sampled_from(ODD_TOKENS) | st.binary(max_size=8)),
    min_size=1,
    max_size=4,
)
SAVED_AS = {
    "utf-8 with a mark": lambda text: text.encode("utf-8-sig"),
    "utf-16 with CRLF": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "latin-1": lambda text: text.encode("latin-1"),
    "coloured": lambda text: re.sub(r"(?m)^.+$", "\x1b[0;32m\\g<0>\x1b[m", text).encode(),
    "with stderr": lambda text: f"Warning: clock scaling is on [cpu0]\n\n{text}".encode(),
}


def data_of(file):
    return (LOGS / file).read_bytes()


def format_of(file):
    name, options = SAMPLES[file]
    return {"name": name, **options}


def edited(data, edits):
    """Each edit replaces one token, so that most of the log stays readable."""
    for place, replacement in edits:
        tokens = list(TOKEN.finditer(data))
        start, end = tokens[place % len(tokens)].span()
        data = data[:start] + replacement + data[end:]
    return data


def outcome(file, data):
    """The samples that a reader finds, its number of entries, and its complaints."""
    name, options = SAMPLES[file]
    results = Results()
    try:
        registry.find_reader(name).read(Log(data, options), results)
    except UserError as error:
        return Counter(), 0, {str(error)}
    block = join([block_of(results.entries), *results.blocks])
    values = [v for name in ("steady", "warmup") for row in block[name].to_pylist() for v in row]
    values += [v for name in REPORTED for v in block[name].drop_null().to_pylist()]
    numbers = Counter(value for value in values if value == value)
    return numbers, len(block), {*results.rejects, *results.warnings}


def test_every_built_in_reader_has_a_sample():
    assert {name for name, _ in SAMPLES.values()} == set(registry._MODULES)


@pytest.mark.parametrize("file", sorted(SAMPLES.keys() - {"pattern.txt", "table.csv"}))
def test_auto_tells_the_formats_apart(file):
    assert registry.recognise(Log(data_of(file), {})) == SAMPLES[file][0]


@each_sample
def test_a_log_reads_the_same_however_it_was_saved(file, tmp_path):
    def content(parsed):
        rows, launches = parsed.entries.drop("line").to_pylist(), {}
        return repr(
            [it | {"launch": launches.setdefault(it["launch"], len(launches))} for it in rows]
        )

    clean = content(parse_file(str(LOGS / file), *SAMPLES[file]))
    for way, save in SAVED_AS.items():
        (tmp_path / file).write_bytes(save(data_of(file).decode()))
        parsed = parse_file(str(tmp_path / file), *SAMPLES[file])
        assert content(parsed) == clean, way
        assert not parsed.remarks.rejects, way


@each_sample
@settings(
    derandomize=True,
    deadline=None,
    max_examples=10,
    suppress_health_check=[HealthCheck.function_scoped_fixture],
)
@given(edits=EDITS)
def test_damage_gives_tables_or_a_message(file, tmp_path, edits):
    (tmp_path / file).write_bytes(edited(data_of(file), edits))
    try:
        tables = read(tmp_path / file, format_of(file))
    except UserError as error:
        assert file in str(error)
        return
    for row in tables.summary.to_pylist():
        assert (row["value"] is not None) == (row["status"] in ("ok", "flaky"))


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.binary(max_size=200) | st.lists(st.sampled_from(ODD_TOKENS)).map(b"".join))
def test_arbitrary_bytes_give_no_more_entries_than_lines(data):
    with contextlib.suppress(UserError):
        registry.recognise(Log(data, {}))
    for file in SAMPLES:
        assert outcome(file, data)[1] <= len(data.splitlines())


@each_sample
def test_a_damaged_number_never_vanishes_in_silence(file):
    data = data_of(file)
    numbers, _, complaints = outcome(file, data)
    places = [found.start() + 1 for found in re.finditer(rb'\b[0-9](?![0-9.]*":)', data)]
    for place in places[:: len(places) // 60 + 1]:
        damaged = data[:place] + b"?" + data[place:]
        left, _, more_complaints = outcome(file, damaged)
        assert not numbers - left or more_complaints - complaints, damaged[: place + 20][-80:]


@each_sample
def test_a_cut_never_changes_a_number_in_silence(file):
    data = data_of(file)
    numbers = outcome(file, data)[0]
    for size in range(len(data) - 1, 0, -(len(data) // 100 + 1)):
        left, _, complaints = outcome(file, data[:size])
        assert not left - numbers or complaints, data[:size][-80:]


@each_sample
def test_long_runs_of_one_character_do_not_hang_a_reader(file):
    # A pattern that backtracks would take minutes on these lines.
    data = data_of(file)
    lines = b"".join(piece * 30_000 + b"\n" for piece in (b" ", b"1 ", b"1", b":", b",", b"/-"))
    assert not outcome(file, data)[0] - outcome(file, data + b"\n" + lines)[0]
