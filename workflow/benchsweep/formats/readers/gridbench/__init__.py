"""The CSV of a CUDA stencil harness, whose benchmark names spell out their parameters."""

import re

from benchsweep.errors import UserError
from benchsweep.formats.options import UNIT_KEY, check_time_unit
from benchsweep.formats.reader import Log, Options, Reader
from benchsweep.formats.readers.gridbench.names import (
    BLOCKS,
    FLAGS,
    SIZES,
    STENCILS,
    THREADS,
    first_in,
    variant_of,
)
from benchsweep.formats.results import Results

_GAP = r'[ "]*+[,;\t][ "]*+'
_HEADER_OR_ROW = re.compile(
    rf'^[ "]*+Benchmark{_GAP}Precision{_GAP}Domain'
    rf'|[,;\t][ "]*+(?:single|double)(?:{_GAP}\d++){{10}}',
    re.IGNORECASE | re.MULTILINE,
)


def read(log: Log, results: Results) -> None:
    import numpy as np

    from benchsweep.formats.arrays import Coded
    from benchsweep.formats.block import Block
    from benchsweep.formats.readers.gridbench.log import GridbenchLog

    found = GridbenchLog(log.data, results)
    name, size = found.rows.name, len(found.rows)
    params = {"name": name, "stencil": name.map(lambda each: first_in(each, STENCILS))}
    params["variant"] = name.map(variant_of)
    for flag, text in FLAGS.items():
        params[flag] = name.recode([text in each for each in name.values])
    params["precision"] = found.rows.precision
    params |= {key: Coded.of_numbers(column) for key, column in found.rows.shapes().items()}
    status = Coded(found.rows.wrong.astype(np.int32), ["ok", "wrong"])
    results.blocks.append(
        Block.build(
            size,
            params,
            steady=found.rows.samples,
            unit=log.options["unit"],
            status=status,
            message=status.recode(["", "the harness found the result wrong"]),
            line=found.rows.line,
            launch=np.searchsorted(list(found.headers), found.rows.line),
            reported=found.rows.printed,
            resolution=found.rows.resolution(),
        )
    )


def check(options: Options) -> None:
    if "unit" not in options:
        raise UserError(
            "a gridbench log prints no unit, and its harness has used both ns and µs. Say which, "
            "with `format: {name: gridbench, unit: us}` or `--unit us`",
            UNIT_KEY,
        )
    check_time_unit(options)


READER = Reader(
    read,
    recognises=lambda log: bool(_HEADER_OR_ROW.search(log.head)),
    options={"unit": str},
    check=check,
    compare={"among": ["variant"], "tune": list(THREADS)},
    cut_from=("name",),
    derived={"threads_prod": THREADS} | dict.fromkeys(BLOCKS, (*SIZES, *THREADS, "variant")),
)
