"""The warnings and notes that follow a study."""

from collections import Counter

from boostsvm.api.session import Session
from boostsvm.errors import listed, option
from boostsvm.study.summary import SetResult, Summary

# Classes that are never predicted are named for at most this many data sets, and this many
# methods on each. More would bury the table.
_MOST_NAMED_SETS = 3
_MOST_NAMED_METHODS = 4


def _warn_of_capped_svms(sets: list[SetResult], session: Session) -> None:
    scale_by_set = {
        dataset.name: fold.scale
        for dataset in sets
        for method in dataset.methods.values()
        for fold in method.folds
        if fold.capped
    }
    if scale_by_set:
        first_scale = next(iter(scale_by_set.values()))
        session.warn_capped(f"{listed(scale_by_set)}: some SVMs", first_scale)


def _warn_of_missed_classes(sets: list[SetResult], session: Session) -> None:
    # By data set, and then by method: the classes that it never predicts.
    missed = {dataset.name: dataset.never_predicted() for dataset in sets}
    missed = {name: by_method for name, by_method in missed.items() if by_method}
    most_methods = max(map(len, missed.values()), default=0)
    if len(missed) > _MOST_NAMED_SETS or most_methods > _MOST_NAMED_METHODS:
        session.listener.warn(
            f"on {listed(missed)}, some methods never predict some class; "
            f"with {option('out')}, classes.csv has each class's recall"
        )
        return
    for name, by_method in missed.items():
        session.warn_never_predicted(f"on {name}", by_method)


def _note_commonest_choice(dataset: SetResult, session: Session) -> None:
    """The options that repeat what tuning chose most often, for the first tuned method."""
    tuned = [name for name, method in dataset.methods.items() if method.folds[0].options]
    if not tuned:
        return
    folds = dataset.methods[tuned[0]].folds
    options, count = Counter(fold.options for fold in folds).most_common(1)[0]
    how_often = f" in {count} of {len(folds)} folds" if len(folds) > 1 else ""
    session.listener.note(f"{dataset.name}: tuning for {tuned[0]} chose{how_often}: {options}")


def remark_on(summary: Summary, session: Session) -> None:
    sets = summary.sets
    _warn_of_capped_svms(sets, session)
    _warn_of_missed_classes(sets, session)
    if len(sets) == 1:
        _note_commonest_choice(sets[0], session)
