import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchsweep.errors import UserError
from benchsweep.store import lines
from benchsweep.store.index import Index, LaunchRef
from benchsweep.store.ledger import is_worth_retrying, missing
from benchsweep.store.reader import LaunchReader, describe_sittings
from benchsweep.store.writer import SittingWriter


@pytest.fixture
def sitting(tmp_path):
    with SittingWriter(tmp_path / "raw", {"host": "h"}) as writer:
        for number in (1, 2, 3):
            writer.append(
                {"type": "launch", "id": "p", "number": number, "outcome": "ok", "stdout": "x"}
            )
        writer.append({"type": "end", "host": "h"})
    return writer.path


def index_of(sitting):
    return Index(sitting.parent, sitting.parents[1] / "index.json")


def numbers(sitting):
    return [entry.number for entry in index_of(sitting).launches("p")]


@settings(derandomize=True, deadline=None)
@given(st.binary() | st.text().map(str.encode))
def test_output_comes_back_byte_for_byte_from_one_line_of_plain_json(data):
    line = lines.encode(lines.pack_output("stdout", data))
    assert line.count(b"\n") == 1
    assert json.loads(line) == lines.decode(line)
    assert lines.unpack_output("stdout", lines.decode(line)) == data


def test_a_file_cut_anywhere_gives_its_whole_records_without_alarm(sitting):
    whole = sitting.read_bytes()
    for size in range(0, len(whole), 7):
        sitting.write_bytes(whole[:size])
        complete = whole[: size + 1].count(b"\n") - 1
        assert numbers(sitting) == [1, 2, 3][: max(complete, 0)]
        assert not index_of(sitting).damage({"p"})


def test_any_changed_byte_of_a_record_costs_that_record_alone_and_is_reported(sitting):
    records = sitting.read_bytes().splitlines(keepends=True)
    for position in range(len(records[2]) - 1):
        changed = bytearray(records[2])
        changed[position] ^= 1
        sitting.write_bytes(b"".join([*records[:2], changed, *records[3:]]))
        (sitting.parents[1] / "index.json").unlink(missing_ok=True)
        assert numbers(sitting) == [1, 3]
        assert f"{sitting}:3:" in index_of(sitting).damage({"p"})[0]


def test_a_damaged_first_line_loses_neither_launches_nor_host(sitting):
    sitting.write_bytes(b"#" + sitting.read_bytes())
    assert numbers(sitting) == [1, 2, 3]
    assert describe_sittings(index_of(sitting), [sitting.stem])[sitting.stem].host == "h"


def test_damage_behind_the_index_is_found_when_reading(sitting):
    first = index_of(sitting).launches("p")[0]
    sitting.write_bytes(sitting.read_bytes().replace(b'"x"', b'"y"'))
    cache = sitting.parents[1] / "index.json"
    with LaunchReader(sitting.parent, cache) as reader, pytest.raises(UserError, match="damaged"):
        reader.read(first)
    assert not cache.exists()


def test_a_copy_of_a_sittings_file_does_not_count_twice(sitting):
    sitting.with_stem(f"{sitting.stem} (copy)").write_bytes(sitting.read_bytes())
    assert numbers(sitting) == [1, 2, 3]


def test_a_newer_sitting_copied_into_the_store_is_refused(sitting):
    sitting.with_name("theirs.jsonl").write_bytes(lines.encode({"type": "sitting", "version": 2}))
    with pytest.raises(UserError, match=r"theirs\.jsonl: .*newer"):
        index_of(sitting)


@pytest.mark.parametrize(
    ("outcomes", "lacking", "retried"),
    [
        ("", 5, False),
        ("failed", 4, True),
        ("failed failed", 0, True),
        ("ok failed failed", 2, True),
        ("ok ok failed ok ok", 0, False),
        ("ok ok timeout", 0, True),
        ("unprepared", 0, True),
    ],
)
def test_when_a_point_stops_and_whether_a_retry_takes_it_up(outcomes, lacking, retried):
    entries = [LaunchRef("s", 0, 0, outcome, 1.0, False) for outcome in outcomes.split()]
    assert (missing(entries, 5), is_worth_retrying(entries)) == (lacking, retried)
