"""Time the method of docs/extending.md beside scikit-learn's random subspaces.

python benchmarks/own_method.py DATA_FOLDER
"""

import re
from pathlib import Path

from run import fixed, held_out_fifth, highest_index, peers
from sets import SPEED_SUITE, data
from timing import BOOSTSVM, JSON, fastest, run_parts, show, timed

PAGE = Path(__file__).resolve().parent.parent / "docs" / "extending.md"


def subspace() -> None:
    """Fifty rounds, then the test rows: at SVC's default C and γ, and at the tuned ones."""
    Path("subspace.py").write_text(re.search(r"```python\n(.*?)```", PAGE.read_text(), re.S)[1])
    for setting in ("default subspace", "subspace"):
        rows = []
        for name, (cost, gamma) in SPEED_SUITE.items():
            train, test = held_out_fifth(name)
            features = highest_index(data(name))
            if setting == "default subspace":
                cost, gamma = 1, default_gamma(train, features)
            job = {"method": setting, "cost": cost, "gamma": gamma, "data": train, "test": test}
            peer, best = fastest(peers(name, run="ensemble", features=features, **job))
            options = ["--method", "subspace:RandomSubspace", *fixed(cost, gamma), *JSON]
            ours = timed(BOOSTSVM, "train", train, "--test", test, "-o", "m", *options)
            scores = ours.report["test"]["accuracy"], best.report["accuracy"]
            rows.append([name, ours.seconds, peer, best.seconds / ours.seconds, *scores])
        show(setting, ["set", "s", "best peer", "× peer", "accuracy", "peer's"], rows)


def default_gamma(path: Path, features: int) -> float:
    """SVC's gamma="scale", for all the features."""
    from sklearn.datasets import load_svmlight_file

    return 1 / (features * load_svmlight_file(path, n_features=features)[0].toarray().var())


if __name__ == "__main__":
    run_parts(subspace)
