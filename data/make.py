"""Rebuild the bundled sets from the packages that carry them.

Needs scikit-learn and rdata from PyPI, and Debian's r-cran-mlbench:

    python data/make.py /usr/lib/R/site-library/mlbench/data
"""

import sys
from pathlib import Path

import numpy as np
import rdata
from sklearn import datasets

from boostsvm.data.formats.libsvm.writer import sparse_lines

FROM_SKLEARN = {"iris": "load_iris", "wine": "load_wine", "wdbc": "load_breast_cancer"}
# The data frame and its label column.
FROM_MLBENCH = {
    "sonar": ("Sonar", "Class"),
    "ionosphere": ("Ionosphere", "Class"),
    "glass": ("Glass", "Type"),
    "vote": ("HouseVotes84", "Class"),
    "breast-w": ("BreastCancer", "Class"),
}
VOTES = {"y": "1", "n": "-1", "nan": "0"}


def write(name: str, features: np.ndarray, labels: np.ndarray) -> None:
    lines = sparse_lines(list(map(str, labels)), features, np.arange(1, features.shape[1] + 1))
    Path(__file__).with_name(f"{name}.libsvm").write_bytes(b"".join(lines))


def main(mlbench: Path) -> None:
    for name, loader in FROM_SKLEARN.items():
        bunch = getattr(datasets, loader)()
        write(name, bunch.data, bunch.target + 1)
    for name, (title, label) in FROM_MLBENCH.items():
        frame = rdata.read_rda(mlbench / f"{title}.rda", default_encoding="ascii")[title]
        if name == "breast-w":
            frame = frame.drop(columns="Id").dropna()
        classes = frame.pop(label)
        cells = [[VOTES.get(str(cell), cell) for cell in row] for row in frame.to_numpy(object)]
        codes = classes.astype(int) if name == "glass" else classes.cat.codes + 1
        write(name, np.array(cells, dtype=float), codes.to_numpy())


if __name__ == "__main__":
    main(Path(sys.argv[1]))
