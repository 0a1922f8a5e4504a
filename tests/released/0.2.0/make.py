"""Write the models, studies and outputs of release 0.2.0, which later releases must reproduce.

Run it in this folder, with the Python of an environment that has that release installed.
"""

import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np

QUICK = "--rounds 4 -log2c 1,5,2 -log2g -1,-3,-2"
# Between them, the Boost-plus models hold every kind of view.
MODELS = {
    "table.boost-plus": "table.csv",
    "rings.boost-plus": "rings.csv",
    "rings.given-gamma": "rings.csv -g 0.5 --rounds 6",
    "rings.local": "rings.csv --sample-size 40 --rounds 6",
    "words.boost-plus": "words.libsvm --rounds 8",
    "curve.boost-plus": "curve.csv --task regression",
    "curve.local": "curve.csv --task regression --sample-size 40 --rounds 6",
    "table.calibrated-svm": f"table.csv --method svm -b 1 {QUICK}",
    "table.calibrated-bagging": f"table.csv --method bagging -b 1 {QUICK}",
    "table.calibrated-boost": "table.csv --method boost -b 1 -c 1 -g 0.5 --rounds 8",
}
CONFIG = """
[protocol]
folds = 3
repeats = 2
methods = ["svm", "half", "boost", "boost-plus", "logistic"]

[method.half]
method = "bagging"
sample_size = 0.5

[[datasets]]
path = "table.csv"
positive = "elm"

[[datasets]]
name = "split"
path = "rings.csv"
test = "rings.csv"

[[datasets]]
path = "absent.csv"
"""
STUDIES = {
    "classes": f"--config study.toml {QUICK}",
    "numbers": f"curve.csv --task regression --folds 3 --vary rounds=2,4 {QUICK[11:]}",
}


def run(command, output=None):
    done = subprocess.run([sys.executable, "-m", "boostsvm", *command.split()], capture_output=True)
    assert done.stdout, done.stderr
    if output:
        Path(output).write_bytes(done.stdout)


def write_lines(name, lines):
    Path(name).write_text("\n".join(lines) + "\n")


def write_data():
    rng = np.random.default_rng(0)
    codes = np.arange(72) % 3
    points = (rng.normal(size=(72, 3)) + 1.5 * np.eye(3)[codes]).round(2)
    colours = rng.choice(["red", "green", "blue", "grey", "pink", "teal", "?"], 72)
    table, rings, curve, words = ["size,colour,mass,class"], ["a,b,c,class"], ["a,b,target"], []
    for row, ((a, b, c), code, colour) in enumerate(zip(points, codes, colours, strict=True)):
        table.append(f"{a},{colour},{'?' if row == 7 else b},{('ash', 'elm', 'oak')[code]}")
        rings.append(f"{a},{b},{c},{'inner' if a * a + b * b + c < 2.5 else 'outer'}")
        curve.append(f"{a},{b},{abs(a) + (b > 0) + c / 9:.3f}")
        telling = rng.integers(20 * code, 20 * code + 30, 4)
        used = np.union1d(telling, rng.integers(100, 4000, 25)) + 1
        words.append(f"{code} " + " ".join(f"{index}:{rng.integers(1, 4)}" for index in used))
    write_lines("table.csv", table)
    write_lines("rings.csv", rings)
    write_lines("curve.csv", curve)
    write_lines("words.libsvm", words)


def main():
    write_data()
    for name, arguments in MODELS.items():
        run(f"train {arguments} -o {name}.model")
        data = arguments.split()[0]
        shown = "--scores" if data == "curve.csv" else "--probabilities"
        run(f"predict {name}.model {data} {shown} --format json", f"{name}.predict.json")
        run(f"inspect {name}.model --format json", f"{name}.inspect.json")
    Path("study.toml").write_text(CONFIG)
    for name, arguments in STUDIES.items():
        run(f"compare {arguments} --out written --format json", f"{name}.json")
        Path(name).mkdir()
        shutil.move("written/study.sqlite", name)
        shutil.move("written/predictions.csv", f"{name}.predictions.csv")
        shutil.rmtree("written")


if __name__ == "__main__":
    main()
