"""Workbooks, zips, labels in a file of their own, and UCI's sets."""

import datetime
import gzip
import io
import json
import threading
import zipfile
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import openpyxl
import pytest
import ucimlrepo.fetch
from helpers import write
from tables import COUNT, LABELS, cycled, feature_names, noise, table

import boostsvm
from boostsvm import BoostSVMError
from boostsvm.data.sources import uci

SVM = ["--method", "svm", "-c", 1, "-g", 1]
COLUMNS = {
    "x": noise(),
    "n": cycled(1.598, 321, None),
    "v": cycled("1.0", "b"),
    "class": cycled(1, 2, 3),
}


def rows_of(columns):
    return [list(columns), *map(list, zip(*columns.values(), strict=True))]


def workbook(name="d.xlsx", **sheets):
    book = openpyxl.Workbook()
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(name)
    return name


def zipped(members):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return packed.getvalue()


def test_a_sheet_reads_as_its_csv_file_does_whatever_surrounds_the_table():
    columns = {name: values * 3 for name, values in COLUMNS.items()}
    rows = [
        [],
        ["Results of 2020"],
        [],
        *rows_of(columns),
        [],
        ["Weighed twice"],
        ["Source: our lab"],
    ]
    data = boostsvm.load(workbook(about=[["Please cite us"], ["Thanks"]], data=rows))
    assert data.fingerprint() == boostsvm.load(table(columns)).fingerprint()
    assert (data.name, data.lines[0], data.schema.classes) == ("d", 5, ("1", "2", "3"))
    assert boostsvm.load("d.xlsx", decimal=",").features[0, 1] == 1.598


@pytest.mark.parametrize("padding", ["", ",,"])
def test_footnotes_are_neither_learned_from_nor_answered(cli, padding):
    rows = "".join(
        f"R{n},{x},{label}\n" for n, (x, label) in enumerate(zip(noise(), LABELS, strict=True))
    )
    notes = f"{padding}\nWeighed twice{padding}\nSource: our lab{padding}\n"
    path = write("d.csv", f"Results{padding}\nid,x,class\n{rows}{notes}")
    assert f"{COUNT} rows, 1 feature," in cli("train", path, *SVM, "-o", "m").err
    assert len(cli("predict", "m", path).lines) == COUNT
    lone = cli("predict", "m", write("new.csv", "id,x\nR1,0.5\nR2,\n"))
    assert len(lone.lines) == 2 and "the answer is a guess: line 3" in lone.err


def test_blocks_of_a_sheet_may_hold_numbers_text_or_nothing(monkeypatch):
    monkeypatch.setattr("boostsvm.data.formats.workbook._BLOCK_CELLS", 0)
    columns = {
        "doors": [2, None, 4, 2] * 50 + [None] * 100 + ["many", "5more", 2, "x"] * 25,
        "x": [0.5, 1.25, None, 3] * 25 + [None] * 150 + [2.5, 7, 1] * 50,
        "class": ["a", "b"] * 200,
    }
    data = boostsvm.load(workbook(data=rows_of(columns)))
    as_text = {name: ["" if v is None else v for v in own] for name, own in columns.items()}
    assert data.fingerprint() == boostsvm.load(table(as_text)).fingerprint()
    assert data.schema.columns[0].categories == ("2", "4", "5more", "many", "x")


def test_a_sheets_dates_times_and_errors_mean_what_they_show():
    days = [datetime.date(2020, 1, 1) + datetime.timedelta(n) for n in range(COUNT)]
    columns = {
        "day": days,
        "at": cycled(datetime.time(8, 30)),
        "for": cycled(datetime.timedelta(1.5)),
    }
    columns |= {"x": ["#DIV/0!", *noise()[1:]], "class": LABELS}
    with pytest.raises(BoostSVMError, match="line 2: '#DIV/0!'"):
        boostsvm.load(workbook(data=rows_of(columns)))
    assert boostsvm.load("d.xlsx", missing="#DIV/0!").features[1].tolist() == [8.5, 36, noise()[1]]


def test_an_opendocument_sheet_is_read():
    def cell(value):
        if isinstance(value, str):
            return f'<table:table-cell office:value-type="string"><text:p>{value}</text:p>'
        return f'<table:table-cell office:value-type="float" office:value="{value}">'

    columns = {"x": noise(), "class": LABELS}
    rows = ("".join(f"{cell(v)}</table:table-cell>" for v in row) for row in rows_of(columns))
    body = "".join(f"<table:table-row>{row}</table:table-row>" for row in rows)
    parts = {
        "mimetype": "application/vnd.oasis.opendocument.spreadsheet",
        "META-INF/manifest.xml": "<manifest:manifest/>",
        "content.xml": f'<table:table table:name="s">{body}</table:table>',
    }
    found = boostsvm.load(write("d.ods", zipped(parts)))
    assert found.fingerprint() == boostsvm.load(table(columns)).fingerprint()


def test_one_of_several_sheets_must_be_named(cli):
    workbook(train=rows_of(COLUMNS), test=rows_of(COLUMNS)[:11])
    assert "--sheet train" in cli("train", "d.xlsx", status=1).err
    assert [len(boostsvm.load("d.xlsx", sheet=sheet)) for sheet in ("test", 3)] == [10, 10]
    assert "test: 10 rows" in cli("train", "d.xlsx/train", "--test", "d.xlsx/test", *SVM).err
    for sheet, message in [("other", "no sheet 'other'; choose from"), ("Sheet", "is empty")]:
        with pytest.raises(BoostSVMError, match=message):
            boostsvm.load("d.xlsx", sheet=sheet)


def test_a_zip_gives_its_one_data_file_or_the_one_named(cli):
    text, book = table(COLUMNS).read_bytes(), Path(workbook(data=rows_of(COLUMNS))).read_bytes()
    extras = {"README.txt": "Hello", "d.names": "x", "__MACOSX/._d.csv": "?", "Index": "d"}
    expected = boostsvm.load("d").fingerprint()
    for content in (text, gzip.compress(text), book, zipped({"inner.csv": text})):
        file = write("d.zip", zipped({"set/d": content, **extras}))
        assert boostsvm.load(file).fingerprint() == expected
    write("d.zip", zipped({"a.csv": text, "more/b.csv": text}))
    assert "a.csv, more/b.csv; name one, as in d.zip/a.csv" in cli("train", "d.zip", status=1).err
    assert boostsvm.load("d.zip/more/b.csv").name == "b"
    assert "has no 'c.csv'; it holds a.csv" in cli("train", "d.zip/c.csv", status=1).err
    assert "also an input" in cli("convert", "d.zip/a.csv", "-o", "d.zip", status=1).err


@pytest.mark.parametrize("member", ["d.csv", "xl/workbook.xml"])
def test_limits_hold_after_unpacking(member, monkeypatch):
    monkeypatch.setattr("boostsvm.support.limits.FILE_BYTES", 1 << 20)
    with pytest.raises(BoostSVMError, match="it is over 1M"):
        boostsvm.load(write("d", zipped({member: "1,2\n" * 300_000})))


def test_damaged_zips_and_workbooks_get_a_message():
    whole = Path(workbook(data=rows_of(COLUMNS))).read_bytes()
    for content, message in [
        (whole[:-200], "damaged zip"),
        (zipped({"xl/workbook.xml": "<no"}), "cannot be read as a workbook"),
        (b"\xd0\xcf\x11\xe0" + bytes(600), "cannot be read as a workbook"),
        (zipped({"paper.pdf": "%PDF"}), "no data file"),
    ]:
        with pytest.raises(BoostSVMError, match=message):
            boostsvm.load(write("d", content))


def lines(name, values):
    return write(name, "".join(f"{value}\n" for value in values))


@pytest.mark.parametrize("header", [[], ["kind"]])
@pytest.mark.parametrize("form", ["{} {} ", "1:{} 2:{}"])
def test_labels_may_come_apart(cli, header, form):
    labels = ["very high" if x > 0 else "low" for x in noise()]
    for name, count in (("d", COUNT), ("t", 20)):
        lines(name, map(form.format, noise()[:count], noise(1)))
        lines(f"{name}.labels", header + labels[:count])
    data = boostsvm.load("d", labels="d.labels")
    assert [data.schema.classes[code] for code in data.targets] == labels
    apart = ["--labels", "d.labels", "--test", "t", "--test-labels", "t.labels", "--scale", "none"]
    assert "/20)" in cli("train", "d", *apart, *SVM, "-o", "m").out
    assert "/20)" in cli("predict", "m", "t", "--labels", "t.labels").err
    assert len(cli("predict", "m", "t").lines) == 20
    assert "lines for 60 rows" in cli("train", "d", "--labels", "t.labels", status=1).err
    assert "also an input" in cli("train", "d", *apart, "-o", "d.labels", status=1).err


def test_a_table_of_labels_gives_its_label_and_must_be_in_order():
    ids = [f"row_{n}" for n in range(COUNT)]
    table({"id": ids, "x": noise()})
    data = boostsvm.load("d", labels=table({"id": ids, "Class": LABELS}, name="l"))
    assert (feature_names(data), data.targets.tolist()) == (["x"], cycled(0, 1))
    with pytest.raises(BoostSVMError, match="another order"):
        boostsvm.load("d", labels=table({"id": ids[::-1], "Class": LABELS}, name="l"))
    table({"x": noise(), "id": ids}, name="e")
    with pytest.raises(BoostSVMError, match="another order"):
        boostsvm.load("e", labels=table({"Class": LABELS, "id": ids[::-1]}, name="l"))
    with pytest.raises(BoostSVMError, match="61 lines for 60 rows"):
        boostsvm.load("d", labels=lines("l", [*LABELS, "a"]))


def test_a_config_finds_labels_beside_itself():
    table([noise(), noise(1)], name="study/d")
    lines("study/l", LABELS)
    keys = "path = 'd'\nlabels = 'l'\ntest = 'd'\ntest_labels = 'l'"
    config = write("study/c.toml", f"[[datasets]]\n{keys}")
    assert boostsvm.compare(config=config, methods="svm", cost=1, gamma=1).failures == {}


@pytest.fixture
def repository(monkeypatch, tmp_path):
    """A stand-in for UCI on loopback, which serves what the test puts into the dict."""
    pages, released = {}, threading.Event()

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            page = pages.get(self.path, json.dumps({"status": 404, "message": "No such set"}))
            if page is None:
                released.wait()
                return
            self.send_response(200)
            self.end_headers()
            self.wfile.write(page.encode())

        def log_message(self, *arguments):
            pass

    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    threading.Thread(target=server.serve_forever, args=[0.01]).start()
    pages["address"] = f"http://127.0.0.1:{server.server_port}"
    monkeypatch.setattr(ucimlrepo.fetch, "API_BASE_URL", f"{pages['address']}/api")
    monkeypatch.setattr("platformdirs.user_cache_path", lambda name: tmp_path / "cache")
    monkeypatch.setenv("no_proxy", "*")
    yield pages
    released.set()
    server.shutdown()
    server.server_close()


def publish(pages, **roles):
    columns = {"code": cycled(*range(7)), "mass": noise(), "site": cycled(3, 5, ""), "x": noise(1)}
    columns["kind"] = LABELS
    types = {"mass": "Continuous", "site": "Categorical", "kind": "Categorical"}
    about = {
        "name": "Pebbles",
        "creators": ["A. Finder"],
        "year_of_dataset_creation": 1999,
        "dataset_doi": "10.0/x",
        "data_url": f"{pages['address']}/7.csv",
        "additional_info": None,
        "intro_paper": None,
        "variables": [
            {"name": name, "role": roles.get(name, "Feature"), "type": types.get(name, "Integer")}
            for name in columns
        ],
    }
    pages["/7.csv"] = table(columns).read_text()
    pages["/api?id=7"] = json.dumps({"status": 200, "data": about})


def test_a_uci_set_has_its_roles_types_and_citation_and_is_fetched_once(repository, cli):
    publish(repository, code="ID", mass="Target")
    data = boostsvm.load("uci:7")
    assert (feature_names(data), data.is_regression) == (["site", "x", "kind"], True)
    assert data.schema.columns[0].categories == ("3", "5")
    repository.clear()
    said = cli("train", "uci:7", *SVM).err
    assert "A. Finder (1999). Pebbles. UCI Machine Learning Repository. https://doi" in said
    assert Path("uci-7.svm.boostsvm").exists()


def test_of_several_uci_targets_one_is_chosen_and_the_others_are_no_features(repository):
    publish(repository, mass="Target", kind="Target")
    with pytest.raises(BoostSVMError, match="the targets 'mass', 'kind'; choose one"):
        boostsvm.load("uci:7")
    assert feature_names(boostsvm.load("uci:7", label="kind")) == ["code", "site", "x"]


def test_a_uci_set_without_a_target_is_read_as_any_table(repository):
    publish(repository)
    assert boostsvm.load("uci:7", label="kind").schema.classes == ("a", "b")


def test_trouble_with_uci_gets_a_message_and_caches_nothing(repository, monkeypatch):
    monkeypatch.setattr(uci, "TIMEOUT_SECONDS", 0.5)
    repository |= {"/api?id=2": "<html>", "/api?id=3": None}
    causes = {1: "No such set", 2: "cannot be read", 3: "cannot reach", "iris": "give the number"}
    for number, cause in causes.items():
        with pytest.raises(BoostSVMError, match=cause):
            boostsvm.load(f"uci:{number}")
    assert not Path("cache").exists()


def test_a_column_dropped_from_unlike_sets_is_pointed_out(cli):
    table({"x": noise(), "y": noise(1), "Class": LABELS}, name="a")
    table({"x": noise(), "y": noise(1), "z": noise(2), "Class": LABELS}, name="b")
    options = ["--methods", "svm", "-c", 1, "-g", 1, "--scale", "minmax", "--folds", 2]
    assert "from every set" in cli("compare", "a", "b", "--drop", 1, *options).err
