"""Bytes to text."""

import tracemalloc

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from msa_fmf.dataset_scripts.decoding import SAMPLE_BYTES, numbered_lines, open_text


def reread(path, content):
    path.write_bytes(content)
    with open_text(path) as file:
        return file.read()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize(
    "text",
    ["", "plain\r\n", "é", "Café", "€5 – “ok”…", "ÉTÉ À CÔTÉ", "Süße Grüße\n", "½ ™ ©", "charset=cp1252 é"],
)
def test_short_western_files_are_read_right(tmp_path, text, encoding):
    assert reread(tmp_path / "file", text.encode(encoding)) == text


@settings(derandomize=True, deadline=None, database=None)
@given(st.text(st.characters(codec="utf-8", exclude_characters="\0\ufeff")))
def test_valid_utf_8_is_never_taken_for_anything_else(tmp_path_factory, text):
    assert reread(tmp_path_factory.getbasetemp() / "any-text", text.encode()) == text


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be"])
@pytest.mark.parametrize("shift", range(4))
def test_the_sample_may_end_inside_a_character(tmp_path, encoding, shift):
    text = "x" * shift + "上😊不é电池\n" * (SAMPLE_BYTES // 10)
    assert reread(tmp_path / "file", f"\ufeff{text}".encode(encoding)) == text


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_a_big_file_with_a_late_accent_is_streamed(tmp_path, encoding):
    path = tmp_path / "file"
    path.write_bytes((("Plain words. " * 80 + "\n") * 20_000 + "Crème").encode(encoding))
    tracemalloc.start()
    last = max(numbered_lines(path))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert last == (20_001, "Crème")
    assert peak < path.stat().st_size / 5


def test_a_change_of_encoding_names_its_line(tmp_path):
    path = tmp_path / "joined.txt"
    path.write_bytes("Café\n".encode() * 50_000 + "Café\n".encode("cp1252"))
    with pytest.raises(ValueError, match=r"joined\.txt, line 50001: the encoding changes"):
        list(numbered_lines(path))


def test_other_bytes_are_refused(tmp_path):
    with pytest.raises(ValueError, match=r"photo\.txt: not text in UTF-8"):
        reread(tmp_path / "photo.txt", bytes(range(256)))
