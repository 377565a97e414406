"""The CSV of a CUDA stencil harness, whose benchmark names spell out their parameters."""

import re
from operator import methodcaller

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
    import pyarrow as pa

    from benchsweep.formats.block import block
    from benchsweep.formats.readers.gridbench.log import GridbenchLog
    from benchsweep.formats.readers.gridbench.rows import PRINTED, from_names, resolution, shapes

    found = GridbenchLog(log, results)
    if not len(rows := found.rows):
        return
    params = {
        "name": rows["name"],
        "stencil": from_names(rows, lambda name: first_in(name, STENCILS) or ""),
        "variant": from_names(rows, lambda name: variant_of(name) or ""),
        **{
            flag: from_names(rows, methodcaller("__contains__", text))
            for flag, text in FLAGS.items()
        },
        "precision": rows["precision"],
        **shapes(rows),
    }
    wrong = rows["wrong"].cast(pa.int8()).combine_chunks()
    entries = block(
        len(rows),
        params,
        steady=rows["samples"],
        unit=log.options["unit"],
        status=pa.DictionaryArray.from_arrays(wrong, ["ok", "wrong"]),
        message=pa.DictionaryArray.from_arrays(wrong, ["", "the harness found the result wrong"]),
        line=rows["line"],
        launch=np.searchsorted(list(found.headers), rows["line"]),
        resolution=resolution(rows),
        **{f"reported_{name}": rows[name] for name in PRINTED},
    )
    results.blocks.append(entries)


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
