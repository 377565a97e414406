"""Turns inotify's events into the files that were read and written. It cannot tell by whom."""

import contextlib
import errno
import glob
import os
import select
import sys
import threading
from dataclasses import dataclass, field

from benchsweep.dependencies.contents import CLOCK_TICK_NS, Contents
from benchsweep.dependencies.records import Dependencies
from benchsweep.measure.watching import bytecode
from benchsweep.measure.watching.tree import Tree, joined

if sys.platform == "linux":
    from inotify_simple import INotify, parse_events

MAX_FOLDERS = 20_000
MAX_FILES = 1_000_000
_MAX_EVENT_BYTES = 16 * 2**20
#: The kernel keeps 16,384 events, which a program needs at least this long to cause.
_FETCH_SECONDS = 0.01

# From inotify.h. The library's flags are ten times as slow to test, and exist only on Linux.
_CLOSE_WRITE, _CLOSE_READ, _OPEN, _CREATE = 0x8, 0x10, 0x20, 0x100
_ARRIVAL, _DEPARTURE = _CREATE | 0x80, 0x40 | 0x200
_OVERFLOW, _ADD_TO_MASK, _IS_FOLDER = 0x4000, 0x2000_0000, 0x4000_0000
# Not ACCESS or MODIFY, which would slow every read and write of a timed program.
_MASK = _OPEN | _CLOSE_READ | _CLOSE_WRITE | _ARRIVAL | _DEPARTURE


@dataclass(slots=True)
class Activity:
    read: set[str] = field(default_factory=set)
    #: Opened for writing, replaced or removed.
    written: set[str] = field(default_factory=set)
    #: Read before that.
    read_first: set[str] = field(default_factory=set)
    #: Not there before.
    created: set[str] = field(default_factory=set)
    #: Opened for reading and writing at once, as a database is, and left as they were.
    held: set[str] = field(default_factory=set)
    #: Those of `read` that a build tool looked at, and nobody opened.
    considered: set[str] = field(default_factory=set)
    listed: set[str] = field(default_factory=set)
    #: The paths given to `watch_program` that were opened.
    programs: set[str] = field(default_factory=set)
    #: Dependencies that were learnt in another way.
    found: Dependencies = field(default_factory=dict)

    def confirm_writes(self, since_ns: int, contents: Contents) -> None:
        """Opening a file for writing need not change it, and another host's write has no event."""
        for path in self.written | self.read:
            try:
                status = os.stat(path)
            except OSError:
                continue
            if path not in self.written:
                if status.st_ctime_ns > since_ns and not contents.is_known(path, status):
                    self.written.add(path)
                    self.read_first.add(path)
            elif status.st_ctime_ns < since_ns - CLOCK_TICK_NS and path not in self.created:
                self.written.remove(path)
                if status.st_size:
                    self.read.add(path)
                    self.held.add(path)


class Events:
    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        #: A sentence for each way in which watching falls short.
        self.gaps: dict[str, None] = {}
        self._folders: dict[int, str] = {}
        self._programs: dict[int, set[str]] = {}
        self._removed: set[str] = set()
        self._files = 0
        self._fetched, self._buffer = bytearray(), memoryview(bytearray(2**20))
        self._lock, self._closed = threading.Lock(), threading.Event()
        self._inotify: INotify | None = None
        if sys.platform != "linux":
            self.gap("this system has no inotify")
            return
        try:
            self._inotify = INotify(nonblocking=True)
        except OSError as error:
            self.gap(f"inotify is not to be had ({error.strerror})")
            return
        self._add(None, None)
        self._wake = os.pipe()
        self._fetcher = threading.Thread(target=self._keep_fetching, daemon=True)
        self._fetcher.start()

    def close(self) -> None:
        if self._inotify is not None:
            self._closed.set()
            os.close(self._wake[1])
            self._fetcher.join()
            os.close(self._wake[0])
            self._inotify.close()

    def watch_program(self, path: str) -> None:
        if self._inotify is not None:
            with contextlib.suppress(OSError):
                watch = self._inotify.add_watch(path, _OPEN | _ADD_TO_MASK)
                self._programs.setdefault(watch, set()).add(path)

    def watch_copy(self, folder: str) -> None:
        """A folder that is no part of the tree, whose files go by their whole paths."""
        for inner, _, _ in os.walk(folder):
            self._watch(inner)

    def watch_bytecode_under(self, prefix: str) -> None:
        """PYTHONPYCACHEPREFIX makes Python keep a folder there in place of each `__pycache__`."""
        for folder in list(self._folders.values()):
            if any(glob.iglob("*.py", root_dir=folder)):
                place, cache = prefix + os.path.abspath(folder), joined(folder, "__pycache__")
                with contextlib.suppress(OSError):
                    os.makedirs(place, exist_ok=True)
                    self._watch(place, cache)
                    for name in os.listdir(place):
                        source = bytecode.source_of(f"{cache}/{name}")
                        bytecode.drop_if_older(f"{place}/{name}", source)

    def drain(self, activity: Activity) -> Activity:
        """Adds what has happened since the last call."""
        if self._inotify is None:
            return activity
        with self._lock:
            self._fetch()
            data, self._fetched = bytes(self._fetched), bytearray()
        if not data:
            return activity
        if len(data) > _MAX_EVENT_BYTES:
            self._overflow()
        # Opened since the last write, and opened with no close yet.
        reopened: set[str] = set()
        unclosed: set[str] = set()
        for watch, mask, _, name in parse_events(data):
            if mask & _OVERFLOW:
                self._overflow()
            if watch in self._programs and mask & _OPEN:
                activity.programs |= self._programs[watch]
            if (folder := self._folders.get(watch)) is None:
                continue
            path = joined(folder, name) if name else folder
            if mask & _IS_FOLDER:
                if mask & _ARRIVAL:
                    self._add(path, activity)
                elif mask & _OPEN and not name:
                    activity.listed.add(folder)
            elif bytecode.is_cache(folder):
                if mask & _OPEN and (source := bytecode.source_of(path)):
                    _note_read(source, activity, source in activity.written)
            elif mask & _OPEN:
                unclosed.add(path)
                reopened.add(path)
            elif mask & _CLOSE_READ:
                unclosed.discard(path)
                _note_read(path, activity, path in activity.written and path in reopened)
            elif mask & _MASK:
                if mask & _CLOSE_WRITE:
                    unclosed.discard(path)
                elif mask & _DEPARTURE:
                    self._removed.add(path)
                elif mask & _CREATE and path not in self._removed:
                    activity.created.add(path)
                reopened.discard(path)
                activity.written.add(path)
        activity.read |= unclosed - activity.written
        return activity

    def _add(self, start: str | None, activity: Activity | None) -> None:
        """What a new folder holds by now was written unseen."""
        for folder, entries in self._tree.walk(start):
            self._files += len(entries)
            if len(self._folders) >= MAX_FOLDERS or self._files > MAX_FILES:
                limits = f"{MAX_FOLDERS:,} folders or {MAX_FILES:,} files"
                self.gap(f"the project has more than {limits} (see `unwatched`)")
                return
            if not self._watch(folder):
                return
            if bytecode.is_cache(folder):
                for entry in entries if activity is None else ():
                    bytecode.drop_if_older(entry.path, bytecode.source_of(entry.path))
            elif activity is not None:
                files = {joined(folder, entry.name) for entry in entries if entry.is_file()}
                activity.written |= files
                activity.created |= files - self._removed

    def _watch(self, folder: str, name: str = "") -> bool:
        """False once no more can be watched."""
        try:
            if self._inotify is not None:
                self._folders[self._inotify.add_watch(folder, _MASK)] = name or folder
        except OSError as error:
            if error.errno in (errno.ENOSPC, errno.ENOMEM):
                self.gap("there are more folders than fs.inotify.max_user_watches allows")
                return False
        return True

    def _keep_fetching(self) -> None:
        waiting = select.poll()
        for file in (self._inotify, self._wake[0]):
            waiting.register(file, select.POLLIN)  # type: ignore[arg-type]
        while waiting.poll() and not self._closed.wait(_FETCH_SECONDS):
            with self._lock:
                self._fetch()

    def _fetch(self) -> None:
        assert self._inotify is not None
        # Left unparsed, since this may run beside a timed launch.
        size = self._inotify.readinto(self._buffer) or 0
        if len(self._fetched) <= _MAX_EVENT_BYTES:
            self._fetched += self._buffer[:size]
        if size > len(self._buffer) // 2:
            self._fetch()

    def _overflow(self) -> None:
        self.gap("files were opened faster than that can be noted (see `unwatched`)")

    def gap(self, cause: str) -> None:
        cure = "An edit may go unnoticed, unless the command names the file or `sources` lists it."
        self.gaps[f"Not all that launches read could be watched: {cause}. {cure}"] = None


def _note_read(path: str, activity: Activity, is_after_write: bool) -> None:
    activity.read.add(path)
    if not is_after_write:
        activity.read_first.add(path)
