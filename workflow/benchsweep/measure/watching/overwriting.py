"""Runs a set-up or build again where another point's has overwritten a file that it made."""

from collections.abc import Sequence

from benchsweep.errors import UserError
from benchsweep.measure.watching.events import Activity
from benchsweep.measure.watching.observer import Observer, Step


class Overwriting:
    def __init__(self, observer: Observer) -> None:
        self._makers = observer.makers
        #: Files that were seen to be read. A log that all set-ups share is not among them.
        self._contested: set[str] = set()

    def find(self, own: Sequence[Step], activity: Activity) -> set[str]:
        """What was just read as another point's step had left it."""
        found = self._lost(own, activity.read - activity.written) - self._contested
        self._contested |= found
        return found

    def restore(self, own: Sequence[Step]) -> None:
        if not self._contested:
            return
        for step in own:
            if step.again and not self._lost(own, self._contested).isdisjoint(step.expects):
                step.again()
        for path in sorted(self._lost(own, self._contested)):
            raise UserError(
                f"the `setup` or `build` of one point overwrites {path}, which another point "
                "reads, so the last one's would be used for all. Put the parameters into its "
                "name, or write it in `before`.",
                ("setup",),
            )

    def _lost(self, own: Sequence[Step], paths: set[str]) -> set[str]:
        """A point's build may overwrite what its own set-up wrote, and a launch anything."""
        lost = set()
        for step in own:
            for path in paths & step.expects.keys() & self._makers.keys():
                maker = self._makers[path]
                is_mine = maker in own and maker.name != step.name
                if not is_mine and maker.products.get(path) not in (None, step.expects[path]):
                    lost.add(path)
        return lost
