"""Tells the sweep's own writes from an edit, which look the same to inotify.

A file that changes after it was read is the sweep's own if launches write it every time. An
editor does not, and then what relied on the old content is measured again.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Container, Hashable
from dataclasses import dataclass
from typing import Any

from benchsweep.dependencies.contents import MISSING
from benchsweep.dependencies.present import Present
from benchsweep.dependencies.records import CHANGING, MADE, REWRITTEN
from benchsweep.measure.sources import SOURCE_NAME
from benchsweep.measure.watching.events import Activity


class Outdated(Exception):
    """A dependency changed during a sitting. A new sitting finds which launches still count."""

    def __init__(self, key: str) -> None:
        super().__init__(key)
        self.key = key
        #: Whether some of the sitting's launches did not depend on it.
        self.spared_some = False


@dataclass
class _Doubt:
    #: Repeats a launch that wrote the file.
    again: Callable[[], object]
    #: Whether a launch or a step has read it without writing it.
    has_bystander: bool
    has_changed: bool = False


class Outputs:
    def __init__(
        self,
        present: Present,
        write: Callable[[dict[str, Any]], object],
        gap: Callable[[str], None],
    ) -> None:
        self._gap = gap
        self._present, self._contents, self._write = present, present.contents, write
        #: The content with which each file was given out as a dependency.
        self.relied: dict[str, str] = {}
        self._made: set[str] = set()
        self._rewritten: set[str] = set()
        #: No edit is expected in these: a launch made them anew, or they are databases.
        self._own: set[str] = set(present.rewritten)
        self._overwritten: set[str] = set()
        self._doubts: dict[str, _Doubt] = {}
        self._launches: Counter[Hashable] = Counter()
        #: For each file that may not be the sweep's own, how many launches of whom wrote it.
        self._writes: dict[str, Counter[Hashable]] = defaultdict(Counter)
        #: What follows `MADE`, for a file that someone had edited before the sweep went on with it.
        self._origins: dict[str, str] = {}
        self._left: set[tuple[str, str]] = set()

    def __contains__(self, path: object) -> bool:
        return path in self._made or path in self._rewritten

    def dependency(self, path: str) -> str | None:
        """What to record for a file that was just read. None if its content does not matter."""
        if path in self._doubts and self._doubts[path].has_changed:
            return CHANGING
        if path in self._rewritten or (content := self._contents.of_file(path)) == MISSING:
            return None
        if self.relied.setdefault(path, content) != content:
            raise Outdated(f"file:{path}")
        if path in self._made:
            self._leave(path, content)
            return MADE + self._origins.get(path, "")
        return content

    def give_up(self, path: str) -> None:
        self._rewrite(path)

    def take_for_made(self, path: str, is_kept: bool = True) -> None:
        """A build has found its product up to date. It `is_kept` unless it is built again."""
        if is_kept:
            self._trace_origin(path, self._contents.of_file(path))
        self._made.add(path)

    def between(self, activity: Activity) -> None:
        """Nothing of the sweep's ran, but for a server that `setup` has started."""
        for path in activity.written - self._rewritten:
            self._overwritten.discard(path)
            if path not in self.relied:
                self._made.discard(path)
            elif path in self._own:
                self._rewrite(path)
            elif self._contents.of_file(path) != self.relied[path]:
                raise Outdated(f"file:{path}")

    def after_step(self, activity: Activity, is_repeat: bool) -> set[str]:
        """Returns the files that a set-up or build may have read before someone changed them."""
        self._own |= activity.held
        unsure = set()
        for path in activity.written - self._rewritten:
            if path in activity.read_first:
                self._trace_origin(path, self._contents.last_seen(path))
            is_code = SOURCE_NAME.fullmatch(path)
            is_known = path in self._made or path in self._own or path in activity.created
            if not is_known and self._has_changed(path, activity):
                if path in self.relied and not is_repeat:
                    raise Outdated(f"file:{path}")
                if not is_repeat and (is_code or path not in self._present.left):
                    unsure.add(path)
                    if is_code:
                        continue
            self.relied.pop(path, None)
            self._made.add(path)
        return unsure

    def after_launch(
        self,
        activity: Activity,
        owner: Hashable,
        named: Container[str],
        again: Callable[[], object],
    ) -> None:
        self._launches[owner] += 1
        self._own |= activity.held
        for path in activity.written:
            if path in activity.created and not SOURCE_NAME.fullmatch(path):
                self._own.add(path)
            if path not in self._rewritten or path in self._doubts:
                self._judge(path, activity, owner, named, again)
        for path, doubt in list(self._doubts.items()):
            doubt.has_bystander |= path in activity.read and path not in activity.written
            writes = self._writes[path]
            if 0 < writes[owner] < self._launches[owner]:
                self._refute(path)
            elif max(writes.values()) > 1 or (len(writes) > 1 and not doubt.has_bystander):
                doubt.has_changed = True
                self._rewrite(path)
                if path in activity.read_first and SOURCE_NAME.fullmatch(path):
                    self._gap(f"each launch rewrites {path}. Let it write a copy")

    def settle(self) -> None:
        """At a sitting's end. One more launch decides what a single launch has left open."""
        for path, doubt in list(self._doubts.items()):
            if doubt.has_changed and path in self._doubts and path not in self._rewritten:
                doubt.again()
        for path in (self._made | self._overwritten) - self._rewritten:
            if self._present.left.get(path):
                self._leave(path, self._contents.of_file(path))

    def _judge(
        self,
        path: str,
        activity: Activity,
        owner: Hashable,
        named: Container[str],
        again: Callable[[], object],
    ) -> None:
        was_read = path in self.relied or path in activity.read_first
        if path in self._own and path not in self._doubts:
            if was_read or path in self._present.rewritten:
                self._rewrite(path)
            self._made.add(path)
            return
        self._writes[path][owner] += 1
        if was_read or path in activity.read or path in self._doubts:
            has_bystander = path in self.relied and path not in self._made
            doubt = self._doubts.setdefault(path, _Doubt(again, has_bystander))
            if not was_read and not doubt.has_changed:
                self._made.add(path)
            doubt.has_changed = doubt.has_changed or self._has_changed(path, activity)
        elif path in named or path in activity.created:
            self._made.add(path)
        elif not SOURCE_NAME.fullmatch(path):
            self._overwritten.add(path)

    def _has_changed(self, path: str, activity: Activity) -> bool:
        """Whether something has read another content than the file has now."""
        if path not in self.relied and path not in activity.read_first:
            return False
        before = self.relied.get(path) or self._contents.last_seen(path)
        return self._contents.of_file(path) != before

    def _trace_origin(self, path: str, content: str | None) -> None:
        if path not in self._made and (left := self._present.left.get(path)):
            content = content or MISSING
            origins = [it.removeprefix(content) for it in left if it.startswith(content)]
            self._origins.setdefault(path, min(origins, default=f"/{content}"))

    def _refute(self, path: str) -> None:
        if self._doubts.pop(path).has_changed:
            if path in self._rewritten:
                self._write({"type": "outputs", "files": {path: CHANGING}})
            raise Outdated(f"file:{path}")

    def _rewrite(self, path: str) -> None:
        if path not in self._rewritten:
            self._rewritten.add(path)
            self._write({"type": "outputs", "files": {path: REWRITTEN}})

    def _leave(self, path: str, content: str) -> None:
        content += self._origins.get(path, "")
        if (path, content) not in self._left:
            self._left.add((path, content))
            self._present.left[path].add(content)
            self._write({"type": "outputs", "files": {path: content}})
