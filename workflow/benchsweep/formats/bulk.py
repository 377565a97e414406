"""Many entries at once, from Arrow's columns."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from benchsweep.formats.arrays import Ragged
from benchsweep.formats.arrow import to_coded
from benchsweep.formats.block import Block
from benchsweep.formats.results import Reported


def block(size: int, params: Mapping[str, Any], **fields: Any) -> Block:
    for name, given in fields.items():
        if name in ("steady", "warmup"):
            counts = np.asarray(pc.list_value_length(given), np.int64)
            fields[name] = Ragged(np.array(pc.list_flatten(given)), counts)
        elif isinstance(given, pa.Array | pa.ChunkedArray):
            is_text = pa.types.is_dictionary(given.type)
            fields[name] = to_coded(given) if is_text else np.asarray(given)
    if "reported_mean" in fields:
        fields["reported"] = np.column_stack(
            [fields.pop(f"reported_{k}") for k in Reported._fields]
        )
    return Block.build(size, {name: to_coded(each) for name, each in params.items()}, **fields)
