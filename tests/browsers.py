"""A real Chromium for the tests of pages."""

import shutil
from contextlib import contextmanager

import pytest

_QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]


@contextmanager
def chromium():
    if not (path := shutil.which("chromium")):
        pytest.skip("chromium is not on the PATH")
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=_QUIET)


def requests_of(page):
    """The list of addresses that `page` asks for from now on."""
    addresses = []
    page.on("request", lambda request: addresses.append(request.url))
    return addresses
