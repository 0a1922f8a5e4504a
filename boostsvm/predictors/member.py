"""One SVM of a model."""

from dataclasses import dataclass

from boostsvm.svm.batch import SvmBatch
from boostsvm.views.partition import Partition
from boostsvm.views.view import Views


@dataclass(frozen=True, eq=False)
class Member:
    # A batch of one. Its support vectors are places in the model's pool of vectors.
    svm: SvmBatch
    cost: float
    weight: float = 1.0
    # These are applied in turn, before the kernel.
    views: Views = ()
    # Where members differ in kind, this says which kind it is.
    label: str = ""
    # A local member answers only for the rows in its part of the partition.
    partition: Partition | None = None
    part: int = 0
    # The partition sees the rows through these.
    partition_views: Views = ()
