"""Real logs against the facts that independent readers found in them."""

import json
import re

import pandas as pd
import pytest

from benchsweep.config.sections import Format
from benchsweep.tables.reading import read_logs

FORMATS = {
    "convnet": "convnet",
    "gbench-json": "gbench",
    "gbench-csv": "gbench",
    "gbench-console": "gbench",
    "hyperfine": "hyperfine",
    "pytest-benchmark": "pytest-benchmark",
    "go": "go",
    "jmh": "jmh",
    "nvbench": "nvbench",
    "kernel-tuner-cache": "kernel-tuner",
    "t4": "kernel-tuner",
}
STANZA = "channels_in width height channels_in channels_out kernel_width kernel_height batch stride"


def parameters_in(folder, label):
    """The parameters that expected.json's label of a series spells."""
    first, _, rest = label.partition(" | ")
    if folder == "convnet":
        method, part = rest.split(" | ")
        sizes = zip(STANZA.split(), map(int, re.findall(r"\d+", first)), strict=True)
        return {"method": method, "part": part, **dict(sizes)}
    if folder == "go":
        return {"pkg": first, "name": rest}
    if folder == "pytest-benchmark":
        return dict(zip(("module", "name"), label.rsplit("::", 1), strict=True))
    if folder == "jmh":
        name, mode, threads, params = label.split(" ", 3)
        own = {"name": name, "mode": mode, "threads": threads.removeprefix("threads=")}
        return own | json.loads(params)
    if folder == "nvbench":
        axes = dict(axis.split("=") for axis in rest.split())
        powers = {key: 2 ** int(text[2:]) for key, text in axes.items() if text.startswith("2^")}
        return {"name": first} | axes | powers
    return json.loads(label) if folder == "t4" else {"name": label}


def find(summary, params):
    columns = {column.replace("_", ""): column for column in summary}
    for key, value in params.items():
        summary = summary[summary[columns[key.lower().replace("_", "")]].map(str) == str(value)]
    assert len(summary) == 1, params
    return summary.iloc[0]


def check_spot(spot, row, samples):
    # The expected answers show a rate as the time of one operation.
    def seconds(value):
        return 1 / value if row.metric == "rate" else value

    values = seconds(samples[samples.series == row.series].value)
    assert len(values) == row.n_samples == spot["n_samples"]
    if len(values):
        assert values.iloc[0] == pytest.approx(spot["first_sample_s"], rel=1e-11, abs=0)
        assert values.median() == pytest.approx(spot["median_of_samples_s"], rel=1e-11, abs=0)
        assert seconds(row.value) == pytest.approx(values.median(), rel=1e-11, abs=0)
    for statistic, value in spot.get("reported_s", {}).items():
        reported = row.reported_median if statistic == "median" else row.reported_mean
        assert seconds(reported) == pytest.approx(value, rel=1e-11, abs=0)


@pytest.mark.parametrize("folder", FORMATS)
def test_every_file_gives_its_expected_facts(corpus, folder):
    expected = json.loads((corpus / "logs/expected.json").read_text())
    paths = [path for path in (corpus / "logs" / folder).iterdir() if "benchstat" not in path.name]
    assert paths
    for path in paths:
        facts = expected[f"{folder}/{path.name}"]
        tables = read_logs([path], Format(name=FORMATS[folder]))
        assert read_logs([path], Format(name="auto")).summary.equals(tables.summary)
        assert tables.rejects.num_rows == 0, path
        assert not [warning for warning in tables.info.warnings if "disagrees" in warning], path

        summary = pd.DataFrame(tables.summary.to_pylist(), dtype=object)
        summary = summary[summary.metric.isin(["time", "rate"])]
        assert len(summary) == facts["series"], path
        # The facts give NVBench's own word for a state that threw an exception.
        threw = summary.message.map(lambda text: str(text).startswith("Unexpected error"))
        assert set(summary.status[threw]) <= {"failed"}
        assert (
            summary.status.mask(threw, "skipped").value_counts().to_dict() == facts["by_status"]
        ), path
        assert summary.n_samples.sum() == facts["samples_in_ok_series"], path
        for spot in facts["spot"]:
            row = find(summary, parameters_in(folder, spot["id"]))
            check_spot(spot, row, tables.samples.to_pandas())
        usable = summary[summary.status == "ok"]
        assert row.value == (max if row.metric == "rate" else min)(usable.value), path
        if "first_not_ok" in facts:
            assert find(summary, parameters_in(folder, facts["first_not_ok"])).status != "ok"
