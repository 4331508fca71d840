"""The indexes that a process has open, shared between threads and kept under a cap on memory."""

import threading
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar
from weakref import WeakValueDictionary

from dsh_hooks.archive import redaction_of
from dsh_hooks.history import texts
from dsh_hooks.history.cache import Cache, StaleError, cache_root, sweep, sweep_outdated
from dsh_hooks.history.index import Index, Progress
from dsh_hooks.history.kinds import Classifier
from dsh_hooks.history.spills import Spills
from dsh_hooks.transcripts import MIB
from dsh_realms import Refusal, may_rewrite_results

MAX_IDLE = 32 * MIB

T = TypeVar("T")


class IndexPool:
    """Lends out indexes. Threads that use one transcript take turns, and those that use different ones do not wait."""

    def __init__(self, home: Path, tool_prefix: str = "context_", max_idle: int = MAX_IDLE) -> None:
        self._classifier = Classifier(tool_prefix)
        self._home = home
        self._root = cache_root(home)
        self._max_idle = max_idle
        self._idle: dict[tuple[Path, bool], Index] = {}
        self.memory = 0
        """Bytes held by indexes that are not in use."""
        self._turns: WeakValueDictionary[Path, threading.Semaphore] = WeakValueDictionary()
        self._lock = threading.Lock()

    def sweep(self) -> None:
        """Remove the caches of sessions that were deleted, and those of an earlier format."""
        sweep(self._root)
        sweep_outdated(self._root)

    def use(self, path: Path, work: Callable[[Index], T], progress: Progress, *, masks: bool = False) -> T:
        """Run `work` on an up-to-date index. If that proves stale, `work` runs again on a new one."""
        with self._lock:
            turn = self._turns.setdefault(path, threading.Semaphore())

        def fresh(cache: Cache | None, *, rebuild: bool = False) -> Index:
            spills = Spills(path, has_result_hooks=may_rewrite_results(self._home))
            return Index(
                path, self._classifier, spills, redaction_of(self._home, path, masks=masks), cache, rebuild=rebuild
            )

        def is_outdated(index: Index) -> bool:
            return index.redaction.stamp != redaction_of(self._home, path, masks=masks).stamp

        with turn:
            cache = Cache(self._root, path.absolute(), masked=masks)
            attempts: list[Callable[[], Index]] = [
                lambda: idle if (idle := self.release(path, masks=masks)) and not is_outdated(idle) else fresh(cache),
                lambda: fresh(cache, rebuild=True),
                lambda: fresh(None),
            ]
            for attempt in attempts:
                index = attempt()
                try:
                    index.refresh(progress)
                    result = work(index)
                except StaleError:
                    continue
                finally:
                    if was_overtaken := is_outdated(index):  # it may have written what was forgotten meanwhile
                        cache.remove()
                if not was_overtaken:
                    self._keep(index)
                    return result
        raise Refusal(texts.BEING_REWRITTEN.fill(path=path))

    def release(self, path: Path, *, masks: bool = False) -> Index | None:
        """Stop holding a transcript's index in memory, and return it. Its cache stays."""
        with self._lock:
            index = self._idle.pop((path, masks), None)
            self.memory -= index.memory if index else 0
            return index

    def _keep(self, index: Index) -> None:
        with self._lock:
            self._idle[index.path, index.redaction.masks] = index
            self.memory += index.memory
            while self.memory > self._max_idle:
                self.memory -= self._idle.pop(next(iter(self._idle))).memory
