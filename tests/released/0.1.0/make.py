"""Write the models, studies and outputs that later releases must still open and reproduce.

Run it in an empty folder, with the Python of an environment that has the release installed.
"""

import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np

import boostsvm

QUICK = "--rounds 4 -log2c 1,5,2 -log2g -1,-3,-2"
METHODS = ("svm", "bagging", "boost", "adaboost-svm", "boost-plus")
MODELS = {
    **{f"rows.{method}": f"rows.libsvm --method {method} {QUICK}" for method in METHODS},
    **{f"table.{method}": f"table.csv --method {method} {QUICK}" for method in METHODS},
    "rows.nu": "rows.libsvm --method svm -s 1 -n 0.3 -t 1 -d 2 -r 1 -g 0.5 --scale standard",
    "rows.weighted": "rows.libsvm --method bagging --rounds 3 -t 0 -c 2 -w1 3 --scale none",
    "curve.svm": f"curve.csv --method svm --task regression {QUICK}",
    "curve.bagging": f"curve.csv --method bagging --task regression --sample-size 0.5 {QUICK}",
    "german.svm": f"german.csv --method svm {QUICK}",
}
CONFIG = """
[protocol]
folds = 3
repeats = 2

[[datasets]]
path = "rows.libsvm"

[[datasets]]
path = "table.csv"

[[datasets]]
name = "split"
path = "rows.libsvm"
test = "rows.libsvm"

[[datasets]]
path = "curve.csv"
task = "regression"

[[datasets]]
path = "absent.csv"
"""


def run(command, output=None):
    done = subprocess.run([sys.executable, "-m", "boostsvm", *command.split()], capture_output=True)
    assert done.stdout, done.stderr
    if output:
        Path(output).write_bytes(done.stdout)


def write_data():
    rng = np.random.default_rng(0)
    codes = np.arange(36) % 3
    points = (rng.normal(size=(36, 3)) + 1.5 * np.eye(3)[codes]).round(2)
    colours = rng.choice(["red", "Green", "blue", "?"], 36)
    files = {
        "rows.libsvm": [],
        "table.csv": ["id,size,colour,mass,class"],
        "german.csv": ["Miete;Lage;class"],
        "curve.csv": ["a,b,target"],
    }
    for row, ((a, b, c), code, colour) in enumerate(zip(points, codes, colours, strict=True)):
        label = ("ash", "elm", "oak")[code]
        files["rows.libsvm"].append(f"{code + 1} 1:{a} 2:{b} 5:{c}")
        files["table.csv"].append(f"{row + 1},{a},{colour},{'?' if row == 7 else b},{label}")
        files["german.csv"].append(f"{900 + 99 * a:.2f};{b};{label}".replace(".", ","))
        files["curve.csv"].append(f"{a},{b},{a * b + c / 9:.3f}")
    for name, lines in files.items():
        Path(name).write_text("\n".join(lines) + "\n")
    return points, codes


def main():
    points, codes = write_data()
    for name, arguments in MODELS.items():
        run(f"train {arguments} -o {name}.model")
        data = arguments.split()[0]
        run(f"predict {name}.model {data} --scores --format json", f"{name}.predict.json")
        run(f"inspect {name}.model --format json", f"{name}.inspect.json")
    model = boostsvm.train(points, codes > 0, rounds=3, search="fast")
    model.save("array.boostsvm-model")
    np.savetxt("array.txt", np.column_stack([points, model.scores(points)]))
    Path("study.toml").write_text(CONFIG)
    run(f"compare --config study.toml {QUICK} --out written")
    Path("study").mkdir()
    shutil.move("written/study.sqlite", "study")
    shutil.rmtree("written")
    shutil.copytree("study", "read")
    for name, options in {"md": "markdown", "csv": "csv", "json": "json"}.items():
        run(f"report read --format {options}", f"report.{name}")
    shutil.rmtree("read")
    run("grid rows.libsvm -log2c 1,5,2 -log2g -1,-3,-2 -gnuplot null -out grid.out")


if __name__ == "__main__":
    main()
