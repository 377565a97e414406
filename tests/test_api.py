import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

import benchsweep
from benchsweep.config.sections import Compare
from benchsweep.decide.select import select


@pytest.fixture
def frame():
    noise = np.random.default_rng(0).normal(1, 0.01, 40)
    times = np.repeat([1, 2, 4, 3], 10) * noise
    return pd.DataFrame(
        {"Size": np.repeat([8, 16], 20), "method": np.repeat(list("abab"), 10), "ms": times}
    )


@pytest.fixture
def sweep(frame, tmp_path):
    frame.to_csv(tmp_path / "t.csv")
    return benchsweep.read_logs(tmp_path / "t.csv", value="ms", unit="ms")


def test_importing_is_light():
    code = "import sys, benchsweep; assert not {'pandas', 'pydantic', 'numpy'} & set(sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


def test_a_frame_is_ranked_under_its_own_column_names(frame):
    frame["note"] = range(len(frame))
    winners = benchsweep.rank(frame, value="ms", unit="ms", among="method", ignore="note").winners
    assert winners[["Size", "method", "verdict"]].values.tolist() == [
        [8, "a", "clear"],
        [16, "b", "clear"],
    ]
    assert winners["value"][0] == pytest.approx(frame["ms"][:10].median() / 1000)


def test_samples_come_with_their_parameters_and_rank_like_their_sweep(sweep, frame):
    assert sweep.samples.groupby(["size", "method"])["value"].sum().tolist() == pytest.approx(
        (frame.groupby(["Size", "method"])["ms"].sum() / 1000).tolist()
    )
    again = benchsweep.rank(sweep.samples, among="method")
    pd.testing.assert_frame_equal(again.ranking, sweep.rank(among="method").ranking)


def test_a_summary_is_ranked_without_inventing_evidence(sweep):
    summary = sweep.summary.copy()
    summary.loc[0, "status"] = "wrong"
    winners = benchsweep.rank(summary, among="method").winners
    assert winners[["method", "verdict"]].values.tolist() == [["b", "unopposed"], ["b", "untested"]]


def test_a_sweep_is_loaded_by_name_with_its_comparison(sweep, tmp_path):
    folder = tmp_path / "tables/conv"
    sweep.tables.save(folder)
    assert benchsweep.load_sweep(folder).comparison is None
    select(sweep.tables, Compare(among=["method"])).save(folder)
    loaded = benchsweep.load_sweep("conv", results=tmp_path)
    assert loaded.comparison.winners["method"].tolist() == ["a", "b"]
    pd.testing.assert_frame_equal(loaded.samples, sweep.samples)
    with pytest.raises(benchsweep.UserError, match="Did you mean 'conv'"):
        benchsweep.load_sweep("con", results=tmp_path)


def test_warnings_are_not_silent(tmp_path):
    (tmp_path / "log").write_text("STEADY,1\nSTEADY,x\n")
    with pytest.warns(UserWarning, match="could not be read"):
        assert benchsweep.read_logs(tmp_path / "log").rejects["line"].tolist() == [2]


@pytest.mark.parametrize(
    ("keywords", "words"),
    [
        ({"value": "ms"}, "unit"),
        ({"value": "time", "unit": "s"}, "no column 'time'"),
        ({"value": "method", "unit": "s"}, "numbers"),
        ({"value": "ms", "unit": "s", "amnog": "method"}, "Did you mean 'among'"),
        ({"value": "ms", "unit": "s"}, "among"),
    ],
)
def test_refusals(frame, keywords, words):
    with pytest.raises(benchsweep.UserError, match=words):
        benchsweep.rank(frame, **keywords)


def test_a_truncated_comparison_is_named(project):
    project.write("t.csv", "impl,value\na,1\nb,2\n")
    sweep = {
        "files": "t.csv",
        "format": {"name": "table", "unit": "s"},
        "compare": {"among": ["impl"]},
    }
    project.configure({"sweeps": {"s": sweep}})
    project.pipeline(skip=["figure", "report"])
    (project.folder / "results/tables/s/ranking.parquet").write_bytes(b"PAR1")
    with pytest.raises(benchsweep.UserError, match="rebuilds it"):
        benchsweep.load_sweep("s", project.folder / "results")
