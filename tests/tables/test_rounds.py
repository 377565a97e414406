import pyarrow.parquet as pq

import benchsweep
from benchsweep.api import Sweep
from benchsweep.config.sections import Reading
from benchsweep.tables.combine import combine
from benchsweep.tables.model import Tables
from tests.tables.sweeps import measure, point


def in_rounds(params, ms, rounds=(4, 5, None)):
    return point(params, *({"stdout": b"took %d ms" % ms, "round": each} for each in rounds))


def test_rounds_reach_the_samples_and_outlast_saving_and_combining(tmp_path):
    measure([in_rounds({"n": 1}, 2)]).save(tmp_path)
    combined = combine({"a": Tables.load(tmp_path)}, Reading())
    assert combined.samples["round"].to_pylist() == [4, 5, None]


def test_tables_from_before_rounds_load(tmp_path):
    measure([in_rounds({"n": 1}, 2)]).save(tmp_path)
    for path in (tmp_path / "samples.parquet", tmp_path / "reported.parquet"):
        pq.write_table(pq.read_table(path).drop_columns("round"), path)
    assert Tables.load(tmp_path).samples["round"].to_pylist() == [None] * 3


def test_the_rounds_of_samples_are_no_parameter_to_rank():
    samples = Sweep(measure([in_rounds({"impl": "a"}, 1), in_rounds({"impl": "b"}, 2)])).samples
    winners = benchsweep.rank(samples, among="impl").winners
    assert winners["impl"].tolist() == ["a"]
    assert "round" not in winners


def test_a_parameter_may_be_called_round(tmp_path):
    times = {(1, "a"): 1, (1, "b"): 2, (2, "a"): 4, (2, "b"): 3}
    points = [in_rounds({"round": n, "impl": impl}, ms) for (n, impl), ms in times.items()]
    measure(points).save(tmp_path)
    assert "round" not in pq.read_schema(tmp_path / "samples.parquet").names
    samples = benchsweep.load_sweep(tmp_path).samples
    assert set(samples["launch_round"].dropna()) == {4, 5}
    own = samples[["round", "impl", "value", "unit"]]
    for frame in (samples, samples.drop(columns="launch_round"), own):
        winners = benchsweep.rank(frame, among="impl").winners
        assert winners[["round", "impl"]].values.tolist() == [[1, "a"], [2, "b"]]
