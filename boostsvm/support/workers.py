"""Where work runs: local threads, within a memory budget. cluster.py adds Dask."""

import os
import sys
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor
from contextlib import ExitStack, suppress
from functools import lru_cache
from queue import Empty, SimpleQueue
from types import TracebackType
from typing import Any, Self, TypeVar

from boostsvm.support.machine import allowance
from boostsvm.support.memory import LEAST_MEMORY
from boostsvm.support.progress import Listener

Item = TypeVar("Item")
Shared = TypeVar("Shared")
Result = TypeVar("Result")
# No wait lasts longer than this, since on Windows Ctrl-C cannot end a wait without a limit.
_WAIT_SECONDS = 0.2


def memory_budget(given: int | None, limit: int | None = None) -> int:
    """The given budget, or half of what the process may hold, and at most what a ulimit leaves.

    `limit` is a further bound on what the process may hold, such as a Dask worker's.
    """
    allowed = allowance()
    wanted = given or min(allowed.memory, limit or allowed.memory) // 2
    return int(max(LEAST_MEMORY, min(wanted, allowed.most_budget)))


class SharedSetting:
    """A context for a process-wide setting, which holds while any thread is inside.

    `apply` makes the setting, and puts what restores it on the ExitStack that it is given.
    """

    def __init__(self, apply: Callable[[ExitStack], object]) -> None:
        self._apply = apply
        self._lock = threading.Lock()
        self._users = 0
        self._undo = ExitStack()

    def __enter__(self) -> None:
        with self._lock:
            if not self._users:
                self._apply(self._undo)
            self._users += 1

    def __exit__(self, *error: object) -> None:
        with self._lock:
            self._users -= 1
            if not self._users:
                self._undo.close()


@lru_cache(maxsize=1)
def _blas_libraries(imported_modules: int) -> Any:
    """Finding them takes longer than predicting a row, and only an import can add one."""
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController().select(user_api="blas")


def _limit_blas(undo: ExitStack) -> None:
    # BLAS threads would fight ours, and their number could change the last bits of a product.
    if os.environ.get("OPENBLAS_NUM_THREADS") == os.environ.get("MKL_NUM_THREADS") == "1":
        return
    undo.enter_context(_blas_libraries(len(sys.modules)).limit(limits=1))


single_threaded_blas = SharedSetting(_limit_blas)


class Workers:
    """Runs work in the calling thread, one item after another. Its subclasses work in parallel.

    Each parallel job gets one of these for its own work. `memory` is the whole budget, and
    `share` is this object's part of it. Only `memory` may decide how something is computed, and
    `share` only sizes caches, so that results never depend on the number of jobs.
    """

    jobs = 1

    def __init__(self, memory: int, share: int, stop: threading.Event | None = None) -> None:
        self.memory = memory
        self.share = share
        self.listener = Listener()
        self._stop = stop or threading.Event()

    def map(self, work: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
        """The work's results, in the order of the items. It always runs on this machine."""
        results = []
        for item in items:
            if self._stop.is_set():
                raise CancelledError
            results.append(work(item))
        return results

    def map_brief(self, work: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
        """As `map`, for work that ends so soon that a lone item is not worth a thread."""
        return (self if len(items) > 1 else self.single()).map(work, items)

    def run(
        self,
        job: Callable[[Shared, Item, "Workers"], Result],
        shared: Shared,
        items: Sequence[Item],
        need: Callable[[Item], float] = lambda item: 0,
    ) -> Iterator[tuple[Item, Result]]:
        """Each item with its result, as they finish. Such jobs can also run on a cluster.

        `need` is the memory that a job holds for itself, as `spreads` was told it.
        """
        for item in items:
            yield item, job(shared, item, self)

    def single(self) -> "Workers":
        """The workers for what happens inside one job: work is parallel at one level only."""
        return self

    def idle_cores(self, count: int) -> int:
        """How many more jobs could `run` beside so many, and delay none of them."""
        return max(0, self.jobs - count)

    def spreads(self, count: int, memory_each: float) -> bool:
        """Whether such jobs should run side by side, rather than each in turn on all cores."""
        return False


def _as_finished(futures: Iterable[Future[Result]]) -> Iterator[Future[Result]]:
    """Like concurrent.futures.as_completed, but Ctrl-C can end its waiting on every system."""
    finished: SimpleQueue[Future[Result]] = SimpleQueue()
    left = 0
    for future in futures:
        future.add_done_callback(finished.put)
        left += 1
    while left:
        with suppress(Empty):
            yield finished.get(timeout=_WAIT_SECONDS)
            left -= 1


class Threads(Workers):
    """A pool of threads. Even one job runs in it, which leaves the caller free to see Ctrl-C."""

    def __init__(self, jobs: int | None, memory: int | None, listener: Listener) -> None:
        budget = memory_budget(memory)
        super().__init__(budget, budget)
        allowed = allowance()
        self.jobs = int(min(jobs or allowed.cores, allowed.most_threads))
        self.listener = listener
        self._pool = ThreadPoolExecutor(self.jobs)

    def __enter__(self) -> Self:
        single_threaded_blas.__enter__()
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: Any, trace: TracebackType | None
    ) -> None:
        # A solve cannot be interrupted, so after an error nothing waits for those under way.
        self._stop.set()
        self._pool.shutdown(wait=kind is None, cancel_futures=True)
        single_threaded_blas.__exit__()

    def map(self, work: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
        results: list[Any] = [None] * len(items)
        waiting = iter(range(len(items)))

        # Each thread takes the next waiting item, which is cheaper than a future for each item.
        def drain() -> None:
            for index in waiting:
                if self._stop.is_set():
                    raise CancelledError
                results[index] = work(items[index])

        threads = min(self.jobs, len(items))
        for future in _as_finished([self._pool.submit(drain) for _ in range(threads)]):
            future.result()
        return results

    def run(
        self,
        job: Callable[[Shared, Item, Workers], Result],
        shared: Shared,
        items: Sequence[Item],
        need: Callable[[Item], float] = lambda item: 0,
    ) -> Iterator[tuple[Item, Result]]:
        inner = self.single()
        pending = {self._pool.submit(job, shared, item, inner): item for item in items}
        for future in _as_finished(pending):
            yield pending.pop(future), future.result()

    def single(self) -> Workers:
        return Workers(self.memory, self.share // self.jobs, self._stop)

    def spreads(self, count: int, memory_each: float) -> bool:
        return count >= self.jobs and memory_each * self.jobs <= self.memory
