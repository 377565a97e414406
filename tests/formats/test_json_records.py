import json
import math

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchsweep.errors import UserError
from benchsweep.formats.parsing.json_records import EACH, load
from benchsweep.formats.reader import CUT_SHORT, Log
from benchsweep.formats.results import Results

TEXT = st.text('ab"\\{}[],: \né', max_size=6)
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False) | TEXT,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(TEXT, inner, max_size=3),
    max_leaves=6,
)


def walk(text):
    results = Results()
    documents = load(Log(text.encode(), {}), results, ("runs", EACH), "Export it")
    return [record for document in documents for record in document.records], results


def fields(records):
    return [record.fields for record in records]


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.lists(st.dictionaries(TEXT, VALUES, max_size=3), max_size=4), VALUES, st.booleans())
def test_valid_json_gives_what_the_json_module_gives(runs, other, is_indented):
    document = {"before": other, "runs": runs, "after": other}
    records, results = walk(json.dumps(document, indent=1 if is_indented else None))
    assert (fields(records), results.rejects, results.warnings) == (runs, [], [])


def test_output_around_and_between_records_is_noise():
    text = '[INFO] start {\n{"runs": [\n{"a": 1}chatty\n[ RUN ] x\n,\n{"a": 2}\n]}\ndone }\n'
    records, results = walk(text)
    assert [(record.line, record.fields["a"]) for record in records] == [(3, 1), (6, 2)]
    assert (results.rejects, results.warnings) == ([], [])


def test_output_inside_a_record_is_listed_and_the_record_is_kept():
    records, results = walk('{"runs": [{\n"a": 1,\nWarning: hot\n"b": 2}]}')
    assert fields(records) == [{"a": 1, "b": 2}]
    assert [(reject.line, reject.text) for reject in results.rejects] == [(3, "Warning: hot")]


@pytest.mark.parametrize("damaged", ['{"a": 1x}', '{"a" 1}', '{"a": ' + "9" * 5000 + "}", '"a"'])
def test_a_damaged_record_costs_only_itself(damaged):
    records, results = walk('{"runs": [\n{"a": 0},\n' + damaged + ',\n{"a": 2}]}')
    assert fields(records) == [{"a": 0}, {"a": 2}]
    assert [reject.line for reject in results.rejects] == [3]


def test_a_path_with_bare_backslashes_in_the_header_spoils_no_record():
    records, results = walk('{"context": {"executable": "C:\\work\\a.exe"}, "runs": [{"a": 1}]}')
    assert (fields(records), len(results.rejects)) == ([{"a": 1}], 1)


def test_non_finite_numbers_and_half_a_surrogate_pair():
    (record,), _ = walk('{"runs": [{"a": NaN, "b": -Infinity, "c": -nan, "d": "\\ud800"}]}')
    a, b, c, d = record.fields.values()
    assert (math.isnan(a), b, math.isnan(c), d) == (True, -math.inf, True, "?")


def test_a_cut_keeps_the_whole_records():
    records, results = walk('{"runs": [\n{"a": 1},\n{"a": 25')
    assert (fields(records), results.warnings) == ([{"a": 1}], [(CUT_SHORT, 3)])
    assert [reject.text for reject in results.rejects] == ['{"a": 25']


@pytest.mark.parametrize("start", ["", '{"runs": ', '{"other": '])
def test_endless_brackets_are_refused(start):
    with pytest.raises(UserError, match="nested too deeply"):
        walk(start + "[" * 100_000)


def test_other_json_is_refused_with_the_cure():
    with pytest.raises(UserError, match="Export it"):
        walk('{"something": [{"a": 1}]}')
