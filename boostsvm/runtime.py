"""The choice between local threads and a cluster."""

from boostsvm.parallel import Threads
from boostsvm.progress import Progress


def open_workers(
    jobs: int | None = None,
    memory: str | float | None = None,
    scheduler: str | None = None,
    progress: Progress | None = None,
) -> Threads:
    if scheduler is None:
        return Threads(jobs, memory, progress)
    from boostsvm.cluster import Cluster

    return Cluster(scheduler, jobs, memory, progress)
