"""The rates that SystemDS is expected to reach on a profiled machine."""

import math

from benchsweep.machine_profile import MIB, Profile
from benchsweep.systemds.instruction import unsupported
from benchsweep.systemds.matrix import File, Matrix

# Shares of the peak rates, as SystemDS's own estimator has them.
_COMPUTE_SHARE = 0.5
_READ_SHARE, _WRITE_SHARE = 0.5, 0.3
_TEXT_SHARE = _SPARSE_SHARE = 0.5
_S3_FLOPS_PER_MIB = 1.2e9


def _time(amount: float, rate: float) -> float:
    return amount / rate if rate else math.inf


class Machine:
    def __init__(self, profile: Profile) -> None:
        self._profile = profile
        self._flops_per_second = _COMPUTE_SHARE * (profile.gflops * 1024 // 1) * MIB
        self.cores = profile.cores
        #: SystemDS gives its data 70% of the heap, and a tenth of that is kept for the collector.
        self.budget = profile.heap_mib * MIB * 0.7 * 0.9 // 1

    def compute_time(self, flops: float) -> float:
        return _time(flops, self._flops_per_second)

    def memory_time(self, size: float) -> float:
        return _time(size, self._profile.bytes_per_second)

    def read_time(self, matrix: Matrix, file: File) -> float:
        return self._transfer_time(matrix, file, _READ_SHARE * self._profile.disk_read_mib_s)

    def write_time(self, matrix: Matrix, file: File) -> float:
        return self._transfer_time(matrix, file, _WRITE_SHARE * self._profile.disk_write_mib_s)

    def _transfer_time(self, matrix: Matrix, file: File, mib_per_second: float) -> float:
        if file.format == "compressed":
            raise unsupported(f"the compressed format of {file.path}")
        mib = matrix.size_on_disk(file.format) / MIB
        is_text = file.format != "binary"
        sparse = _SPARSE_SHARE if matrix.is_sparse_on_disk else 1
        scheme = file.path.partition("://")[0].lower() if "://" in file.path else "hdfs"
        if scheme == "hdfs":
            return _time(mib, mib_per_second * sparse * (_TEXT_SHARE if is_text else 1))
        if scheme in ("s3", "s3a") and is_text:
            return sparse * self.compute_time(mib * _S3_FLOPS_PER_MIB)
        raise unsupported(f"the {file.format} file {file.path}, on {scheme}://,")
