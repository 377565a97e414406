import bz2
import gzip
import lzma
from pathlib import Path

import pyarrow as pa
import pytest

from benchsweep.config.sections import Reading
from benchsweep.errors import UserError
from benchsweep.formats import compression
from benchsweep.tables.inputs import find_logs
from benchsweep.tables.measurements import lists
from benchsweep.tables.model import Tables
from benchsweep.tables.normalise import normalise, normalise_lazily
from benchsweep.tables.reading import read_records
from benchsweep.tables.records import Records
from benchsweep.tables.sources import files as log_files
from benchsweep.tables.sources.files import file_records
from tests.tables.sweeps import read, rows

REPORT = b"WARMUP,9\nSTEADY,2\nSTEADY,4\n"


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def write(*paths, content=REPORT):
    for path in map(Path, paths):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)


@pytest.mark.parametrize(
    ("patterns", "found"),
    [
        (["logs/a/1.csv"], [({}, None)]),
        (["logs/a/1.csv", "./logs/a/1.csv"], [({}, None)]),
        (["logs/{gpu}/1.csv"], [({"gpu": "a"}, None), ({"gpu": "b"}, None)]),
        (["logs/a/{launch}.csv"], [({}, "1"), ({}, "2")]),
        (["logs/a/*.csv"], [({"file": "1.csv"}, None), ({"file": "2.csv"}, None)]),
        (["logs/b/1.csv", "logs/a/1.csv"], [({"file": f"{x}/1.csv"}, None) for x in "ab"]),
        (["**/b/?.cs[uv]"], [({}, None)]),
        (
            ["logs/*/{launch}.csv"],
            [({"file": "a/*.csv"}, "1"), ({"file": "a/*.csv"}, "2"), ({"file": "b/*.csv"}, "1")],
        ),
    ],
)
def test_paths_give_parameters(patterns, found):
    write("logs/a/1.csv", "logs/a/2.csv", "logs/b/1.csv")
    assert [(log.params, log.launch) for log in find_logs(patterns)] == found


@pytest.mark.parametrize(
    ("patterns", "words"),
    [
        (["a.csv", "b*.csv"], r"no file matches 'b\*.csv'"),
        (["{machine}.csv"], "column"),
        ([], "empty"),
    ],
)
def test_bad_paths(patterns, words):
    write("a.csv")
    with pytest.raises(UserError, match=words):
        find_logs(patterns)


def test_launch_pools_files_and_an_empty_one_is_a_failed_launch():
    write("k80/8_1.csv", "k80/8_2.csv", "v100/16_1.csv")
    write("k80/8_3.csv", "v100/32_1.csv", content=b"")
    tables = read("{gpu}/{size}_{launch}.csv", machine="lab-{gpu}")
    assert rows(tables, "machine", "size", "status", "n_launches") == [
        ("lab-k80", 8, "flaky", 3),
        ("lab-v100", 16, "ok", 1),
        ("lab-v100", 32, "invalid", 1),
    ]
    assert len(tables.info.sittings) == 5
    assert "holds no result" in tables.info.warnings[0]


@pytest.mark.parametrize(
    "compress",
    [gzip.compress, bz2.compress, lzma.compress, lambda data: pa.compress(data, "zstd", True)],
)
def test_compressed_logs(compress):
    write("log", content=compress(REPORT))
    assert rows(read("log"), "value") == [(0.003,)]


def test_a_compressed_log_that_was_cut_short_gives_its_whole_lines():
    lines = b"".join(b"STEADY,%d\n" % (10**6 + number * 7919 % 10**5) for number in range(2000))
    write("log.gz", content=gzip.compress(lines)[:-900])
    tables = read("log.gz")
    assert 1000 < len(tables.samples) < 2000
    assert tables.summary["min"][0].as_py() == 1000
    assert "cut short" in tables.info.warnings[0]


def test_the_limit_on_size_holds_after_decompression(monkeypatch):
    monkeypatch.setattr(compression, "MAX_BYTES", 1000)
    write("log.gz", content=gzip.compress(REPORT * 100))
    with pytest.raises(UserError, match=r"log.gz: it holds more than"):
        read("log.gz")


@pytest.mark.parametrize(
    ("content", "fmt", "words"),
    [
        (b"hello", "auto", "log: its format"),
        (b"hello", "mlapse", "no result"),
        (b"x", "wall", "no logs"),
    ],
)
def test_logs_without_results_are_errors(content, fmt, words):
    write("log", content=content)
    with pytest.raises(UserError, match=words):
        read("log", fmt)


def test_only_new_and_changed_files_are_parsed(monkeypatch):
    seen, parse_file = [], log_files.parse_file
    monkeypatch.setattr(log_files, "parse_file", lambda *a: seen.append(a[0]) or parse_file(*a))

    def parsed(code="1", **options):
        seen.clear()
        logs = find_logs(["{n}.csv"])
        file_records(logs, "auto", options, Path("parsed/cache"), code).save(Path("parsed"))
        tables = normalise(Records.load(Path("parsed")), Reading(), "default")
        done = list(seen)
        assert tables == read("{n}.csv", {"name": "auto", **options})
        return done

    write("1.csv")
    write("2.csv", content=b"STEADY,5\nSTEADY,x\n")
    assert parsed() == ["1.csv", "2.csv"]
    assert parsed() == []
    write("1.csv", content=b"STEADY,6\n")
    assert parsed() == ["1.csv"]
    for kept in Path("parsed/cache").iterdir():
        kept.write_bytes(kept.read_bytes()[:-8])
    assert parsed() == parsed(code="2") == parsed(code="2", unit="s") == ["1.csv", "2.csv"]
    assert len(list(Path("parsed/cache").iterdir())) == 2


def test_streamed_samples_are_the_same_file_content(monkeypatch):
    monkeypatch.setattr(lists, "_VALUES_AT_ONCE", 4)
    write("1.csv", "2.csv", "4.csv")
    write("3.csv", content=b"STEADY,=cmd()\n")
    tables, samples = normalise_lazily(read_records(["{n}.csv"], "mlapse", {}), None, "default")
    tables.save(Path("out"), samples)
    assert Tables.load(Path("out")) == read("{n}.csv", "mlapse")
    assert Tables.load(Path("out")).samples["value"].to_pylist() == [0.009, 0.002, 0.004] * 3


@pytest.mark.parametrize("named", ["theirs", "theirs/tables", "theirs/raw/one.jsonl"])
def test_a_wrong_part_of_someones_results_points_to_their_tables(tmp_path, named):
    for name in ("tables/sorting/sweep.json", "raw/one.jsonl"):
        (tmp_path / "theirs" / name).parent.mkdir(parents=True)
        (tmp_path / "theirs" / name).write_text("{}\n")
    with pytest.raises(UserError, match=r"alone: \S+/theirs/tables/sorting$"):
        read(str(tmp_path / named))


def test_a_glob_passes_over_what_benchsweep_wrote():
    mine = ["a.csv", "figures/mine/b.csv", "raw/c.csv", "tables/d.csv"]
    written = ["tables/s/winners.csv", "tables/s/sweep.json", "tables/s/summary.parquet"]
    written += ["figures/s/f.csv", "parsed/s/cache/1.parquet", "raw/VERSION", "raw/1.jsonl"]
    written += ["report.html", "profiles/default.json"]
    write(*mine, *written, *(f"other/{path}" for path in written[1:]), "other/tables/s/winners.csv")

    def found(pattern):
        return [log.path for log in find_logs([pattern], Path())]

    assert found("**/*.*") == mine
    assert found("**/winners.csv") == ["other/tables/s/winners.csv"]
    assert found("**/tables/s") == ["other/tables/s"]
    assert found("tables/*/winners.csv") == ["tables/s/winners.csv"]
    with pytest.raises(UserError, match="but for benchsweep's own results"):
        found("*/s/*.csv")
