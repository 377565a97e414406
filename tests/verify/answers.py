"""Answers made as a launch makes them, and judged as a sweep judges them."""

import json
import tempfile
from pathlib import Path

import numpy as np

from benchsweep.measure.timing.timer_answer import save_answer
from benchsweep.verify.answers import describe_folder, pieces_of
from benchsweep.verify.arrays import Tolerance
from benchsweep.verify.judge import judge
from benchsweep.verify.statistics import DEFAULT

HEADER = "Op Type,Op Name,Task ID,Stream ID,Timestamp,IO,Slot,Data Size,Data Type,Shape"


def stored(folder):
    return json.loads(json.dumps(describe_folder(Path(folder)), allow_nan=False))


def returned_parts(parts):
    with tempfile.TemporaryDirectory() as folder:
        for part, value in parts.items():
            save_answer(value, folder, part)
        return stored(folder)


def returned(value):
    return returned_parts({"total": value})


def written(files):
    """`files` maps a name to an array, or to the file's bytes."""
    with tempfile.TemporaryDirectory() as folder:
        for name, content in files.items():
            if isinstance(content, bytes):
                Path(folder, name).write_bytes(content)
            else:
                np.save(Path(folder, name), content)
        return stored(folder)


def judged(answer, reference, rtol=1e-5, atol=0.0, statistics=DEFAULT):
    tolerance = Tolerance(rtol, atol, tuple(statistics))
    return judge(pieces_of(answer, "total"), pieces_of(reference, "total"), tolerance)


def difference(value, reference, **tolerance):
    """Between two return values, both of which must be fully checkable."""
    judgement = judged(returned(value), returned(reference), **tolerance)
    assert judgement.complete
    return judgement.difference


def noise(*shape, seed=0):
    return np.random.RandomState(seed).standard_normal(shape)


def changed(array, index, value):
    copy = array.copy()
    copy[index] = value
    return copy
