"""Time boostsvm beside its peers, and print the ratios as Markdown.

    python benchmarks/run.py DATA_FOLDER [PART ...]

docs/performance.md lists what the folder must hold and what must be installed. Linux only.
"""

import re
import shutil
import statistics
import sys
import tomllib
from collections import Counter
from importlib.util import find_spec
from pathlib import Path

import numpy as np
from sets import FOLDER, LARGE_SETS, SPEED_SUITE, data
from timing import BOOSTSVM, JSON, Run, fastest, peer_command, run_once, run_parts, show, timed

from boostsvm.data.sources import samples

SPARSE_SETS = {"a1a", "w1a", "dna.scale"}
# These small sets are outside the speed suite, so no constant was chosen on them.
OTHER_SMALL_SETS = (
    "australian",
    "breast-cancer",
    "glass.scale",
    "ionosphere_scale",
    "vowel.scale",
    "wine.scale",
)
ACCURACY_SUITE = Path(__file__).resolve().parent.parent / "configs" / "suite-all.toml"
VARIANTS = ["sklearn", *(["intelex"] if find_spec("sklearnex") else [])]
NO_FILES = ["-gnuplot", "null", "-out", "null"]
SVM_GRID = [sys.executable, shutil.which("svm-grid"), "-svmtrain", shutil.which("svm-train")]


def highest_index(*paths: Path) -> int:
    return max(max(map(int, re.findall(r"(\d+):", path.read_text()))) for path in paths)


def peers(name: str, **job: object) -> dict[str, list]:
    variants = VARIANTS + ["sklearn sparse"] * (name in SPARSE_SETS)
    # The likely winner goes first, so that the others can be stopped early.
    order = variants[::-1] if name in SPARSE_SETS else variants
    return {variant: peer_command(variant, **job) for variant in order}


def fixed(cost: float, gamma: float) -> list:
    return ["-c", cost, "-g", gamma, "--scale", "none"]


def last_number(run: Run) -> float:
    return float(run.out.split()[-1])


def grid() -> None:
    full_rows, fast_rows = [], []
    for name in SPEED_SUITE:
        theirs = timed(*SVM_GRID, *NO_FILES, data(name))
        peer, best = fastest(peers(name, run="grid", data=data(name)), theirs.seconds)
        if best.cut_short or theirs.seconds < best.seconds:
            peer, best = "svm-grid", theirs
        peer_rate = last_number(best) if peer == "svm-grid" else best.report["accuracy"]
        full = timed(BOOSTSVM, "grid", *NO_FILES, data(name))
        fast = timed(BOOSTSVM, "grid", *NO_FILES, data(name), "--search", "fast")
        full_rows.append(
            [
                *(name, full.seconds, theirs.seconds / full.seconds, full.out == theirs.out),
                *(peer, best.seconds / full.seconds, last_number(full), peer_rate),
            ]
        )
        fast_rows.append(
            [name, fast.seconds, best.seconds / fast.seconds, last_number(fast), last_number(full)]
        )
    headers = ["set", "s", "× svm-grid", "same output", "best peer", "× peer", "rate", "peer's"]
    show("grid", headers, full_rows)
    show("grid --search fast", ["set", "s", "× peer's full grid", "rate", "full grid's"], fast_rows)


def small_grids() -> None:
    rows = []
    for name in OTHER_SMALL_SETS:
        theirs = timed(*SVM_GRID, *NO_FILES, data(name))
        ours = timed(BOOSTSVM, "grid", *NO_FILES, data(name))
        rows.append([name, ours.seconds, theirs.seconds / ours.seconds, ours.out == theirs.out])
    show("grid outside the suite", ["set", "s", "× svm-grid", "same output"], rows)


def fast_loss() -> None:
    losses = []
    for dataset in tomllib.loads(ACCURACY_SUITE.read_text())["datasets"]:
        path = FOLDER / Path(dataset["path"]).relative_to("suite")
        options = [f"--drop={column}" for column in dataset.get("drop", [])]
        command = [BOOSTSVM, "grid", path, *options, "--scale", "minmax", *NO_FILES]
        full, fast = (
            last_number(run_once([*command, "--search", how])) for how in ("full", "fast")
        )
        losses.append(full - fast)
    row = [len(losses), losses.count(0), statistics.mean(losses), max(losses)]
    show("What --search fast loses, in points", ["sets", "no loss", "mean", "worst"], [row])


def held_out_fifth(name: str) -> tuple[Path, Path]:
    """Write the files train and test. Every fifth row is held out, so accuracies mean something."""
    lines = data(name).read_text().splitlines(keepends=True)
    Path("test").write_text("".join(lines[::5]))
    del lines[::5]
    Path("train").write_text("".join(lines))
    return Path("train"), Path("test")


def ensembles() -> None:
    for method in ("bagging", "boost"):
        rows = []
        for name, (cost, gamma) in SPEED_SUITE.items():
            held_out_fifth(name)
            job = {"method": method, "cost": cost, "gamma": gamma, "data": "train", "test": "test"}
            features = highest_index(data(name))
            peer, best = fastest(peers(name, run="ensemble", features=features, **job))
            members = best.report["members"]
            options = ["--method", method, "--rounds", members, *fixed(cost, gamma), *JSON]
            ours = timed(BOOSTSVM, "train", "train", "--test", "test", "-o", "m", *options)
            scores = ours.report["test"]["accuracy"], best.report["accuracy"]
            rows.append([name, members, ours.seconds, peer, best.seconds / ours.seconds, *scores])
        headers = ["set", "rounds", "s", "best peer", "× peer", "accuracy", "peer's"]
        show(f"{method}: train, then predict", headers, rows)


def predict() -> None:
    rows = []
    for name, (cost, gamma) in (("a1a", (512, 2**-13)), ("satimage.scale", (8, 2))):
        train, test = data(name), data(f"{name}.t")
        job = {"method": "bagging", "cost": cost, "gamma": gamma, "data": train, "test": test}
        job["features"], commands = highest_index(train, test), {}
        for variant in VARIANTS[::-1]:
            run_once(peer_command(variant, run="ensemble", model=variant, **job))
            commands[variant] = peer_command(variant, run="predict", model=variant, **job)
        run_once([BOOSTSVM, "train", train, "--method", "bagging", *fixed(cost, gamma), "-o", "m"])
        run_once([BOOSTSVM, "export", "m", name])
        each = f"ls {name}/*.model | xargs -P $(nproc) -I M svm-predict -q {test} M M.labels"
        peer, best = fastest(commands | {"svm-predict": ["sh", "-c", each]})
        ours = timed(BOOSTSVM, "predict", "m", test, *JSON)
        accuracy = ours.report["test"]["accuracy"]
        theirs = accuracy if peer == "svm-predict" else best.report["accuracy"]
        rows.append([test.name, ours.seconds, peer, best.seconds / ours.seconds, accuracy, theirs])
    show("predict, 50 members", ["set", "s", "best peer", "× peer", "accuracy", "peer's"], rows)


def large() -> None:
    rows = []
    for name, (cost, gamma) in LARGE_SETS.items():
        theirs = timed("svm-train", "-c", cost, "-g", gamma, data(name), f"{name}.model")
        train = [BOOSTSVM, "train", data(name), "--method", "svm", *fixed(cost, gamma), "-o", "m"]
        ours = timed(*train, *JSON)
        vectors = int(re.findall(r"(?:Total nSV|\nnSV) = (\d+)", theirs.out)[-1])
        rows.append(
            [
                name,
                ours.seconds,
                theirs.seconds / ours.seconds,
                ours.report["support_vectors"],
                vectors,
            ]
        )
        if name == "a9a":
            a9a_bagging(theirs)
    show("One SVM", ["set", "s", "× svm-train", "support vectors", "svm-train's"], rows)


def a9a_bagging(svm_train: Run) -> None:
    said = run_once(["svm-predict", data("a9a.t"), "a9a.model", "labels"]).out
    cost, gamma = LARGE_SETS["a9a"]
    options = ["--method", "bagging", "--sample-size", 2000, *fixed(4 * cost, gamma), "-o", "m"]
    ours = timed(BOOSTSVM, "train", data("a9a"), *options)
    accuracy = run_once([BOOSTSVM, "predict", "m", data("a9a.t"), *JSON]).report["test"]["accuracy"]
    row = [ours.seconds, svm_train.seconds / ours.seconds, accuracy, said.split()[2].rstrip("%")]
    show(
        "Bagging on a9a, 50 samples of 2000 rows",
        ["s", "× svm-train", "accuracy", "svm-train's"],
        [row],
    )


def write_clusters(path: Path, classes: int, rows_each: int) -> None:
    """Overlapping normal clusters in 20 features, scaled to [-1, 1]."""
    rng = np.random.default_rng(0)
    labels = rng.permutation(np.arange(classes).repeat(rows_each))
    points = rng.normal(size=(classes, 20))[labels] + rng.normal(size=(len(labels), 20))
    points /= abs(points).max(axis=0)
    lines = []
    for label, point in zip(labels, points, strict=True):
        features = " ".join(f"{index}:{value:g}" for index, value in enumerate(point, 1))
        lines.append(f"{label + 1} {features}\n")
    path.write_text("".join(lines))


def write_letters(path: Path, classes: int, rows_each: int) -> None:
    """The first rows of each of the first letters."""
    seen: Counter[int] = Counter()
    lines = []
    for line in data("letter.scale").read_text().splitlines(keepends=True):
        label = int(line.split()[0])
        seen[label] += 1
        if label <= classes and seen[label] <= rows_each:
            lines.append(line)
    path.write_text("".join(lines))


def many_classes() -> None:
    clusters = Path("clusters")
    write_clusters(clusters, classes=100, rows_each=12)
    ours = timed(BOOSTSVM, "train", clusters, "--method", "svm", "-o", "m", *JSON)
    cost, gamma = ours.report["cost"], ours.report["gamma"]
    theirs = timed("svm-train", "-q", "-c", cost, "-g", gamma, clusters, "clusters.model")
    show(
        "train --method svm, with its search, on 100 classes of 12 rows",
        ["s", "one svm-train fit, s", "in such fits"],
        [[ours.seconds, theirs.seconds, ours.seconds / theirs.seconds]],
    )

    letters = Path("letters")
    write_letters(letters, classes=15, rows_each=24)
    ours = timed(BOOSTSVM, "grid", *NO_FILES, letters)
    theirs = timed(*SVM_GRID, *NO_FILES, letters)
    show(
        "grid on 15 classes of 24 rows",
        ["s", "× svm-grid", "same output"],
        [[ours.seconds, theirs.seconds / ours.seconds, ours.out == theirs.out]],
    )


def memory() -> None:
    rows = []
    for name, (cost, gamma) in LARGE_SETS.items():
        common = [data(name), "--memory", "1G", *fixed(cost, gamma), "-o", "m"]
        runs = [
            ["train", *common, "--method", "svm"],
            ["train", *common, "--method", "bagging", "--rounds", 2],
            ["predict", "m", data(name), "--memory", "1G"],
            [
                "grid",
                data(name),
                "--memory",
                "1G",
                "-g",
                gamma,
                "-log2c",
                "0,2,2",
                "-v",
                2,
                *NO_FILES,
            ],
        ]
        rows.append([name, *(round(run_once([BOOSTSVM, *run]).megabytes) for run in runs)])
    show("Peak megabytes with --memory 1G", ["set", "one SVM", "bagging", "predict", "grid"], rows)


def compare() -> None:
    files = list(map(samples.resolve, samples.all_samples()))
    peer, best = fastest(peers("", run="compare", data=files))
    ours = timed(BOOSTSVM, "compare", "--rounds", 50, "--methods", "svm,bagging,boost", *JSON)
    accuracy = statistics.mean(row["accuracy"] for row in ours.report["results"])
    row = [ours.seconds, peer, best.seconds / ours.seconds, accuracy, best.report["accuracy"]]
    show(
        "compare --rounds 50 --methods svm,bagging,boost",
        ["s", "best peer", "× peer", "mean accuracy", "peer's"],
        [row],
    )


def startup() -> None:
    train = ["train", data("heart_scale"), "--method", "boost", "-c", 1, "-g", 0.1, "-o", "m"]
    row = [timed(BOOSTSVM, *arguments).seconds for arguments in (["--help"], train)]
    show("Start-up, in seconds", ["--help", "train heart_scale -c 1 -g 0.1"], [row])


def reading() -> None:
    code = (
        "import sys, time; from {} as load; "
        "started = time.perf_counter(); load(sys.argv[1]); print(time.perf_counter() - started)"
    )
    Path("a9a x 10").write_bytes(data("a9a").read_bytes() * 10)
    rows = []
    for path in (data("a9a"), Path("a9a x 10")):
        ours, theirs = (
            min(
                (run_once([sys.executable, "-c", code.format(loader), path]) for _ in range(3)),
                key=last_number,
            )
            for loader in ("boostsvm import load", "sklearn.datasets import load_svmlight_file")
        )
        ratio = last_number(theirs) / last_number(ours)
        rows.append([path.name, last_number(ours), ratio, round(ours.megabytes)])
    show("Reading, without start-up", ["file", "s", "× load_svmlight_file", "peak megabytes"], rows)


if __name__ == "__main__":
    run_parts(
        startup,
        reading,
        grid,
        small_grids,
        fast_loss,
        ensembles,
        predict,
        large,
        many_classes,
        memory,
        compare,
    )
