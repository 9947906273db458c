"""The benchmark corpora, and their download."""

import hashlib
import os
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, HTTPServer
from threading import Thread
from xml.etree import ElementTree

import pytest

from msa_fmf.dataset_scripts import CORPORA, cache_folder, read_labelled
from msa_fmf.dataset_scripts.downloads import CorpusFile

needs_corpora = pytest.mark.skipif(
    not os.environ.get("MSA_FMF_DATA"), reason="MSA_FMF_DATA names no folder of corpora"
)

# Sentences, and the distinct spans that each file states.
COUNTS = {
    "14l:train": (3045, 2358),
    "14l:test": (800, 654),
    "14r:train": (3041, 3693),
    "14r:test": (800, 1134),
    "15r:train": (1315, 1199),
    "15r:test": (685, 542),
    "16r:train": (2000, 1743),
    "16r:test": (676, 612),
    "16r-es:train": (1863, 1685),
    "16r-es:validation": (207, 176),
    "16r-es:test": (881, 713),
    "16r-ru:train": (3289, 2807),
    "16r-ru:validation": (366, 275),
    "16r-ru:test": (1209, 952),
    "mams:train": (4297, 11186),
    "mams:validation": (500, 1332),
    "oats-hotels:train": (9793, 6684),
    "oats-courses:train": (8985, 4485),
    "oats-food:train": (9200, 2482),
}
FILES = {f"{name}:{split}": file for name, corpus in CORPORA.items() for split, file in corpus.files.items()}


def targets_outside_their_sentence(path):
    """OATS has a few, which no reader can give as spans of the text."""
    return sum(
        not 0 <= int(label.get("target_from", 0)) < len(sentence.findtext("text"))
        for sentence in ElementTree.parse(path).iter("sentence")
        for label in sentence.iter("Opinion")
        if label.get("target") not in ("NULL", "", None)
        and label.get("target") not in sentence.findtext("text")
    )


@needs_corpora
@pytest.mark.parametrize("source", FILES)
def test_a_corpus_has_its_published_counts_and_checksum(source):
    rows, path = read_labelled(source), FILES[source].fetch()
    terms = sum(len(row["aspects"]) for row in rows)
    assert (len(rows), terms + targets_outside_their_sentence(path)) == COUNTS[source]
    assert hashlib.sha256(path.read_bytes()).hexdigest() == FILES[source].sha256


def test_a_missing_split_names_those_that_exist():
    with pytest.raises(ValueError, match="mams has no test split; it has train, validation"):
        read_labelled("mams", "test")


def test_an_unknown_source_lists_the_corpora():
    with pytest.raises(FileNotFoundError, match=r"14x: neither a file nor a corpus.*14l, 14r"):
        read_labelled("14x")


XML = b"""<sentences><sentence><text>The fan is loud.</text><aspectTerms>
<aspectTerm term="fan" from="4" to="7" polarity="negative"/></aspectTerms></sentence></sentences>"""
ROWS = [{"text": "The fan is loud.", "aspects": [{"start": 4, "end": 7, "polarity": "negative"}]}]


class Mirror(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests += 1
        self.send_response(self.server.status)
        self.send_header("Content-Length", str(len(XML)))
        self.end_headers()
        self.wfile.write(self.server.body)

    def log_message(self, *arguments):
        pass


@pytest.fixture
def mirror(monkeypatch, tmp_path):
    """A server on loopback that holds the corpus `toy`, and an empty cache."""
    monkeypatch.delenv("MSA_FMF_DATA", raising=False)
    monkeypatch.setenv("MSA_FMF_CACHE", str(tmp_path))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with HTTPServer(("127.0.0.1", 0), Mirror) as server:
        server.requests, server.status, server.body = 0, 200, XML
        url = f"http://127.0.0.1:{server.server_port}/toy.xml.gold"
        file = CorpusFile("toy/train.xml", url, hashlib.sha256(XML).hexdigest())
        monkeypatch.setitem(CORPORA, "toy", replace(CORPORA["14l"], files={"train": file}))
        Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def test_a_corpus_is_downloaded_once(mirror):
    assert read_labelled("toy") == read_labelled("TOY:train", "test") == ROWS
    assert mirror.requests == 1


def test_a_damaged_copy_in_the_cache_is_replaced(mirror):
    CORPORA["toy"].files["train"].fetch().write_bytes(XML[:40])
    assert read_labelled("toy") == ROWS
    assert mirror.requests == 2


@pytest.mark.parametrize(
    ("status", "body", "message"),
    [
        (200, XML.replace(b"loud", b"fine"), "has changed: its sha256"),
        (200, XML[:40], "could not download.*IncompleteRead"),
        (404, XML, "could not download.*404.*MSA_FMF_DATA"),
    ],
)
def test_a_bad_download_is_refused_and_not_kept(mirror, status, body, message):
    mirror.status, mirror.body = status, body
    with pytest.raises(OSError, match=message):
        read_labelled("toy")
    assert not list(cache_folder().rglob("*.xml"))


def test_nothing_is_downloaded_when_a_data_folder_is_named(mirror, monkeypatch, tmp_path):
    monkeypatch.setenv("MSA_FMF_DATA", str(tmp_path))
    with pytest.raises(FileNotFoundError, match=r"train\.xml is missing"):
        read_labelled("toy")
    assert mirror.requests == 0
