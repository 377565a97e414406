"""Counts the launches that cluster jobs add to the store, reading each byte once."""

from collections import Counter
from pathlib import Path

from benchsweep.store import lines


class Tally:
    def __init__(self, store: Path) -> None:
        self._store = store
        self._earlier = set(store.glob(f"*{lines.SUFFIX}"))
        #: For each new file, how far it has been read and the job that writes it.
        self._places: dict[Path, tuple[int, str]] = {}
        self._launches: Counter[str] = Counter()

    def by_job(self) -> Counter[str]:
        for path in set(self._store.glob(f"[!.]*{lines.SUFFIX}")) - self._earlier:
            offset, job = self._places.get(path, (0, ""))
            with open(path, "rb") as file:
                file.seek(offset)
                for line in file:
                    if not line.endswith(b"\n"):
                        break
                    if not offset:
                        job = (lines.decode(line) or {}).get("slurm_job") or ""
                    self._launches[job] += b'"type":"launch"' in line[:40]
                    offset += len(line)
            self._places[path] = offset, job
        return self._launches
