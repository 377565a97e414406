"""Benchmark sweeps from one config. The names here are the API for notebooks."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from benchsweep.api import Comparison, Sweep, load_sweep, rank, read_logs
    from benchsweep.errors import UserError

__all__ = ["Comparison", "Sweep", "UserError", "load_sweep", "rank", "read_logs"]


def __getattr__(name: str) -> Any:
    # The API needs pandas, which no command and no job should wait for.
    if name not in __all__:
        raise AttributeError(f"module 'benchsweep' has no attribute '{name}'")
    from benchsweep import api

    return getattr(api, name)


def __dir__() -> list[str]:
    return __all__
