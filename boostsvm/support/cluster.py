"""The same jobs on a Dask cluster."""

import math
import sys
import threading
import uuid
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from importlib.metadata import version
from types import TracebackType
from typing import Any

from boostsvm.errors import BoostSVMError, missing_extra, option
from boostsvm.support.outside_code import local_modules
from boostsvm.support.progress import Listener
from boostsvm.support.workers import (
    Item,
    Result,
    Shared,
    Threads,
    Workers,
    memory_budget,
    single_threaded_blas,
)
from boostsvm.version import runtime_versions

try:
    import cloudpickle
    import distributed
except ImportError:
    raise missing_extra(option("scheduler"), "cluster") from None

# The scheduler must answer within this time.
_CONNECT_SECONDS = 5
# It must have a worker within this time.
_WORKER_SECONDS = 15
_SAME_EVERYWHERE = "install the same versions on every machine"
_unpickling = threading.Lock()


class _SharedData(distributed.WorkerPlugin):
    """What all the jobs of one run share.

    It is a plugin, since Dask sends those once to each worker, even one that joins late.
    """

    def __init__(self, value: object) -> None:
        # The workers cannot import a user's local modules, so those travel as code.
        for name, module in list(sys.modules.items()):
            if name.partition(".")[0] in local_modules:
                cloudpickle.register_pickle_by_value(module)
        self._pickled: bytes | None = cloudpickle.dumps(value)
        self._value: object = None

    def value(self, worker: str) -> object:
        """The data, unpickled on first use. `worker` is this worker's address, for messages."""
        with _unpickling:
            if self._pickled is not None:
                try:
                    self._value = cloudpickle.loads(self._pickled)
                except (ImportError, AttributeError) as error:
                    cause = f"worker {worker} lacks what your method needs ({error})"
                    raise BoostSVMError(f"{cause}; {_SAME_EVERYWHERE}") from None
                self._pickled = None
        return self._value


class _Slots:
    """A worker's threads, each with an equal part of its budget. A large job takes several."""

    def __init__(self, threads: int) -> None:
        self._free = threading.Semaphore(threads)
        # Two jobs that each held some of their slots would wait for ever.
        self._taking = threading.Lock()

    @contextmanager
    def taken(self, count: int) -> Iterator[None]:
        with self._taking:
            for _ in range(count):
                self._free.acquire()
        try:
            yield
        finally:
            self._free.release(count)


_slots_by_worker: dict[str, _Slots] = {}


def _deciding_versions() -> dict[str, str]:
    """The versions that must be the same on all machines."""
    versions = runtime_versions()
    python = versions["python"].rpartition(".")[0]
    ours = {name: versions[name] for name in ("boostsvm", "algorithm", "libsvm-official")}
    return {**ours, "python": python, "distributed": version("distributed")}


def _check_versions(here: dict[str, str], there: dict[str, str], worker: str) -> None:
    for name, ours in here.items():
        if there.get(name) != ours:
            raise BoostSVMError(
                f"worker {worker} has {name} {there.get(name)}, but this machine has {ours}; "
                + _SAME_EVERYWHERE
            )


def _run_on_worker(
    job: Callable[[Any, Any, Workers], Result],
    plugin: str,
    item: Any,
    need: float,
    memory: int | None,
    versions: dict[str, str],
) -> Result:
    worker: Any = distributed.get_worker()
    _check_versions(versions, _deciding_versions(), worker.address)
    budget = memory_budget(memory, worker.memory_manager.memory_limit)
    shared = worker.plugins[plugin].value(worker.address)
    threads = worker.state.nthreads
    slots = _slots_by_worker.setdefault(worker.address, _Slots(threads))
    needed_slots = min(threads, max(1, math.ceil(threads * need / budget)))
    share = budget * needed_slots // threads
    with slots.taken(needed_slots):
        if needed_slots == 1:
            with single_threaded_blas:
                return job(shared, item, Workers(budget, share))
        with Threads(needed_slots, budget, Listener()) as workers:
            workers.share = share
            return job(shared, item, workers)


class Cluster(Threads):
    """Sends jobs to a scheduler's workers. Light work stays on this machine's threads."""

    def __init__(
        self, address: str, jobs: int | None, memory: int | None, listener: Listener
    ) -> None:
        super().__init__(jobs, memory, listener)
        self._address = address
        self._given_memory = memory
        self._plugin = f"boostsvm-{uuid.uuid4().hex}"
        self._shared: object = None
        try:
            with warnings.catch_warnings():
                # Dask's own table of differing versions would repeat the check below.
                warnings.simplefilter("ignore")
                self._client = distributed.Client(
                    address, timeout=_CONNECT_SECONDS, set_as_default=False
                )
        except (OSError, ValueError, TimeoutError, RuntimeError):
            raise BoostSVMError(
                f"no Dask scheduler answers at {address}; start one with 'dask scheduler', "
                "and give the address that it prints"
            ) from None
        try:
            self._check_workers()
        except BaseException:
            self._client.close()
            raise

    def _check_workers(self) -> None:
        try:
            self._client.wait_for_workers(1, timeout=_WORKER_SECONDS)
        except TimeoutError:
            remedy = f"start some with 'dask worker {self._address}'"
            raise BoostSVMError(f"the scheduler has no workers; {remedy}") from None
        for worker, versions in self._client.run(_deciding_versions, on_error="return").items():
            if isinstance(versions, BaseException):
                cause = f"worker {worker} cannot load boostsvm ({versions})"
                raise BoostSVMError(f"{cause}; {_SAME_EVERYWHERE}")
            _check_versions(_deciding_versions(), versions, worker)

    def run(
        self,
        job: Callable[[Shared, Item, Workers], Result],
        shared: Shared,
        items: Sequence[Item],
        need: Callable[[Item], float] = lambda item: 0,
    ) -> Iterator[tuple[Item, Result]]:
        if not items:
            return
        try:
            if shared is not self._shared:
                # It replaces the plugin of that name, and so frees the last search's tables.
                self._client.register_plugin(_SharedData(shared), self._plugin)
                self._shared = shared
            versions = _deciding_versions()
            memory = self._given_memory
            pending = {}
            for place, item in enumerate(items):
                task = partial(
                    _run_on_worker, job, self._plugin, item, need(item), memory, versions
                )
                key = f"boostsvm-{uuid.uuid4().hex}"
                pending[self._client.submit(task, key=key, priority=-place)] = item
            for future in distributed.as_completed(list(pending), loop=self._client.loop):
                yield pending.pop(future), future.result()
        except (OSError, distributed.CancelledError, distributed.KilledWorker) as error:
            raise BoostSVMError(
                f"the cluster at {self._address} failed ({type(error).__name__}); "
                "check its logs, and run the command again"
            ) from None

    def idle_cores(self, count: int) -> int:
        """None that is known: `jobs` counts this machine's, and others may use the cluster too."""
        return 0

    def spreads(self, count: int, memory_each: float) -> bool:
        return True

    def __exit__(
        self, kind: type[BaseException] | None, error: Any, trace: TracebackType | None
    ) -> None:
        with suppress(OSError):
            if self._client.status == "running" and self._shared is not None:
                self._client.unregister_worker_plugin(self._plugin)
            self._client.close(timeout=_CONNECT_SECONDS)
        super().__exit__(kind, error, trace)
