"""UCI's sets, from a stand-in server."""

import json
import ssl
import threading
import urllib.error
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
import ucimlrepo.fetch
from tables import LABELS, cycled, feature_names, noise, table

import boostsvm
from boostsvm import BoostSVMError
from boostsvm.data.sources import uci_cache

SVM = ["--method", "svm", "-c", 1, "-g", 1]


@pytest.fixture
def repository(monkeypatch, tmp_path):
    """A stand-in for UCI on loopback, which serves the texts or HTTP errors in the dict."""
    pages, released = {}, threading.Event()

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            page = pages.get(self.path, json.dumps({"status": 404, "message": "No such set"}))
            if page is None:
                released.wait()
                return
            if isinstance(page, int):
                self.send_error(page)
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
    monkeypatch.setattr(uci_cache, "TIMEOUT_SECONDS", 0.5)
    repository |= {"/api?id=2": "<html>", "/api?id=3": None}
    causes = {1: "No such set", 2: "cannot be read", 3: "cannot reach", "iris": "give the number"}
    for number, cause in causes.items():
        with pytest.raises(BoostSVMError, match=cause):
            boostsvm.load(f"uci:{number}")
    assert not Path("cache").exists()


@pytest.mark.parametrize(
    ("page", "answer", "message"),
    [
        ("/api?id=7", 503, r"server failed \(HTTP 503\); try again"),
        ("/7.csv", 503, r"server failed \(HTTP 503\); try again"),
        ("/7.csv", 404, r"server failed \(HTTP 404\); try again"),
        ("/api?id=7", '{"status": 503, "message": "Overloaded"}', "server failed .'Overloaded'"),
        ("/api?id=7", 404, "check the ID"),
    ],
)
def test_only_an_unknown_set_is_blamed_on_its_id(repository, page, answer, message):
    publish(repository, kind="Target")
    repository[page] = answer
    with pytest.raises(BoostSVMError, match=message):
        boostsvm.load("uci:7")


@pytest.mark.parametrize("step", ["urllib.request.urlopen", "pandas.read_csv"])
def test_a_certificate_failure_is_called_that(repository, monkeypatch, step):
    def fail(*arguments, **keywords):
        raise urllib.error.URLError(ssl.SSLCertVerificationError(1, "certificate has expired"))

    publish(repository, kind="Target")
    monkeypatch.setattr(step, fail)
    with pytest.raises(BoostSVMError, match=r"cannot reach UCI \(certificate has expired"):
        boostsvm.load("uci:7")
