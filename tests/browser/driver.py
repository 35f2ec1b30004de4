"""Starts the app and drives it in a browser, for the tests and the benchmarks."""

import os
import shutil
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

from playwright.sync_api import expect

ROOT = Path(__file__).parents[2]
BROWSERS = ("chromium", "chromium-browser", "google-chrome")
PATIENCE_MS = 40_000

# True once the script has stayed idle for a moment: a rerun starts a little after the click that causes it.
IDLE = """() => {
    const app = document.querySelector('[data-testid=stApp]');
    const busy = app?.dataset.testScriptState !== 'notRunning'
        || !document.querySelector('h1, [data-testid=stException]')
        || document.querySelector('[data-testid=stSkeleton], [data-testid=stFileChipIconSpinner]');
    if (busy || !window.idleSince) window.idleSince = performance.now();
    return performance.now() - window.idleSince > 350;
}"""


@dataclass
class Server:
    url: str
    pid: int
    folder: Path  # its working, home and temporary directory
    log: Path


@contextmanager
def serve(folder, script=ROOT / "app.py", command=None, packages=ROOT):
    """`command` is followed by the port; `packages` is where the project is imported from."""
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    home, log = folder / "home", folder / "server.log"
    home.mkdir()
    command = [*(command or [sys.executable, "-m", "streamlit", "run", script, "--server.port"]), str(port)]
    places = {"TMPDIR": str(home), "HOME": str(home), "PYTHONPATH": str(packages)}
    environment = os.environ | places | {"STREAMLIT_SERVER_HEADLESS": "true"}
    with log.open("w") as output:
        process = subprocess.Popen(command, cwd=home, env=environment, stdout=output, stderr=output)
    try:
        deadline = time.monotonic() + PATIENCE_MS / 1000
        while not _listening(port):
            assert process.poll() is None and time.monotonic() < deadline, log.read_text()
            time.sleep(0.1)
        yield Server(f"http://127.0.0.1:{port}", process.pid, home, log)
    finally:
        process.kill()
        process.wait()


def find_browser():
    return next(filter(None, map(shutil.which, BROWSERS)), None)


def _listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


class Visitor:
    """Drives the app as a user does. `page` is the Playwright page."""

    def __init__(self, browser, url, **options):
        self.context = browser.new_context(**({"viewport": {"width": 1280, "height": 2400}} | options))
        self.context.set_default_timeout(PATIENCE_MS)
        self.page, self.url, self.hosts = self.context.new_page(), url, set()
        self.context.on("request", lambda request: self._note_host(request.url))

    def _note_host(self, url):
        if url.startswith("http"):
            self.hosts.add(urlsplit(url).hostname)

    def open(self, path=""):
        """Load an address afresh, which starts a new session."""
        self.page.goto(f"{self.url}/{path}")
        return self.wait()

    def wait(self):
        self.page.evaluate("window.idleSince = 0")
        self.page.wait_for_function(IDLE, polling=25)
        assert self.page.get_by_test_id("stException").count() == 0, "The page raised an exception"
        return self

    def menu(self, title):
        return self.page.get_by_test_id("stTopNavLink").filter(has_text=title).first

    def go(self, title):
        """Switch pages by the menu, keeping the session."""
        self.menu(title).click()
        expect(self.page.locator("h1")).to_have_text("Trans-Cox" if title == "Start" else title)
        return self.wait()

    def click(self, name):
        self.page.get_by_role("button", name=name).first.click()
        return self.wait()

    def tick(self, text, exact=False):
        """Click the check box, radio button or expander with that text."""
        self.page.locator("label, summary").get_by_text(text, exact=exact).first.click()
        return self.wait()

    def choose(self, label, option):
        """Pick an option of the select box with that label."""
        box = self.page.get_by_role("combobox", name=label).first
        box.scroll_into_view_if_needed()
        self.page.wait_for_timeout(100)  # A scroll that ends after the click would close the list.
        box.click()
        self.page.get_by_role("option", name=option, exact=True).click()
        return self.wait()

    def fill(self, label, value):
        field = self.page.get_by_label(label, exact=True).first
        field.fill(str(value))
        field.blur()
        return self.wait()

    def upload(self, label, *files):
        uploader = self.page.get_by_test_id("stFileUploader").filter(has_text=label).first
        with self.page.expect_response(lambda response: "upload_file" in response.url):
            uploader.locator("input[type=file]").set_input_files(list(files))
        return self.wait()

    def download(self, name):
        """The bytes that the button of that name saves."""
        self.wait()  # Streamlit drops a download that is clicked while a rerun replaces its button.
        with self.page.expect_download() as download:
            self.page.get_by_role("button", name=name).first.click()
        return Path(download.value.path()).read_bytes()

    def sees(self, text):
        expect(self.page.get_by_text(text).first).to_be_visible()
        return self

    @property
    def text(self):
        return self.page.get_by_test_id("stMain").inner_text()
