"""Remembers what each build read, so that it is made again exactly when that has changed."""

import os
from pathlib import Path
from typing import Any

from benchsweep.dependencies.records import files_among, is_made
from benchsweep.files import digest, read_cache, write_json
from benchsweep.measure.watching.observer import Step
from benchsweep.measure.watching.witness import Witness

_RECORD = "made-from.json"


class Builds:
    def __init__(self, folder: Path, witness: Witness) -> None:
        self._folder, self._changes = folder, witness.recorder.changes
        self._observer = witness.observer
        self._content = witness.observer.contents.of_file

    def find(self, key: str, step: Step) -> Path | None:
        """A stored `{exe}` whose inputs are unchanged. `step` then stands for its build."""
        for path in sorted((self._folder / key).glob(f"*/{_RECORD}")):
            record, exe = read_cache(path), path.with_name("exe")
            if not record or not exe.exists() or self._changes(record["on"]):
                continue
            if any(self._content(at) != it for at, it in record["generated"].items()):
                continue
            around = step.candidates.surroundings
            if (programs := self._observer.programs.confirm(record["on"], around)) is not None:
                step.dependencies = record["on"] | programs
                for file, content in files_among(record["on"]).items():
                    if not is_made(content):
                        self._observer.outputs.relied.setdefault(file, content)
                return exe
        return None

    def keep(self, key: str, step: Step, aside: Path) -> Path:
        """Built aside and renamed, since a job on another node may be building the same."""
        made = [at for at, it in files_among(step.dependencies).items() if is_made(it)]
        generated = {at: self._content(at) for at in made if at not in step.products}
        record = {"on": step.dependencies, "generated": generated}
        write_json(aside / _RECORD, record)
        folder = self._folder / key / digest(record)
        folder.parent.mkdir(parents=True, exist_ok=True)
        try:
            aside.rename(folder)
        except OSError:
            if not (folder / "exe").exists():
                raise
        return folder / "exe"

    def recall_products(self, line: str) -> None:
        """An incremental build reads what it made last time, such as CMakeCache.txt."""
        outputs = self._observer.outputs
        for path, content in self._last(line)["products"].items():
            if path not in outputs.relied and self._content(path) == content:
                outputs.take_for_made(path)

    def stale_products(self, line: str, step: Step) -> list[str]:
        """What an incremental build has kept in spite of an edit, which may have kept its time."""
        last = self._last(line)
        kept = [
            path
            for path, content in last["products"].items()
            if path not in step.products and self._content(path) == content
        ]
        if not kept:
            return []
        changes = self._changes(last["on"])
        edited = {key.removeprefix("file:") for key in changes}
        edited &= {path for path, it in files_among(last["on"]).items() if not is_made(it)}
        edited |= {key.removeprefix("absent:") for key in changes if key.startswith("absent:")}
        is_missed = any(os.path.exists(path) for path in edited - step.opened)
        around = step.candidates.surroundings
        if not is_missed and self._observer.programs.confirm(last["on"], around) is not None:
            return []
        return kept

    def add_earlier_inputs(self, line: str, step: Step) -> None:
        """What an incremental build left as it was still rests on what was read for it."""
        last = self._last(line)
        kept = {
            path: self._content(path)
            for path in last["products"]
            if path not in step.products and os.path.exists(path)
        }
        if kept:
            for path in kept.keys() - self._observer.outputs.relied.keys():
                self._observer.outputs.take_for_made(path)
            programs = self._observer.programs.confirm(last["on"], step.candidates.surroundings)
            earlier = self._observer.files(files_among(last["on"])) | (programs or {})
            step.dependencies = earlier | step.dependencies
        own = {path: it for path, it in last["products"].items() if path in kept} | step.products
        if own:
            write_json(self._last_path(line), {"on": step.dependencies, "products": own})

    def _last(self, line: str) -> dict[str, Any]:
        return read_cache(self._last_path(line)) or {"on": {}, "products": {}}

    def _last_path(self, line: str) -> Path:
        return self._folder / f"{line}.json"
