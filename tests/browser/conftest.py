"""One server and one Chromium for the whole run. Each test's `app` is a new visitor."""

import os

import pytest
from driver import BROWSERS, PATIENCE_MS, Visitor, find_browser, serve
from playwright.sync_api import expect, sync_playwright


@pytest.fixture(scope="session")
def browser():
    path = find_browser()
    if path is None:
        reason = f"No browser on PATH: install one of {', '.join(BROWSERS)}"
        (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)
    expect.set_options(timeout=PATIENCE_MS / 2)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture(scope="session")
def server(browser, tmp_path_factory):
    with serve(tmp_path_factory.mktemp("server")) as running:
        yield running


@pytest.fixture
def start_server(browser, tmp_path):
    """For the few tests that need a server nobody has visited: `with start_server() as fresh`."""
    return lambda **options: serve(tmp_path, **options)


@pytest.fixture
def new_visitor(browser):
    """Makes visitors, and checks afterwards that none of their browsers contacted another host."""
    visitors = []

    def make(server, **options):
        visitors.append(Visitor(browser, server.url, **options))
        return visitors[-1]

    yield make
    for visitor in visitors:
        visitor.context.close()
    assert set().union(*(visitor.hosts for visitor in visitors)) <= {"127.0.0.1"}


@pytest.fixture
def app(server, new_visitor):
    """A visitor on the Start page."""
    return new_visitor(server).open()
