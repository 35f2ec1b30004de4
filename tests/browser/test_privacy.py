"""Patient data stays in its visitor's memory."""

import re
import shutil
import sys
import time
from pathlib import Path

import psutil
import pytest
from playwright.sync_api import expect

ROOT = Path(__file__).parents[2]
NAMES = [
    "![x](http://127.0.0.1/x.png)",
    "<b>bold</b> $a$ `c` *d* _e_",
    ":material/home: :red[x] :smile: :streamlit:",
    "www.example.org http://127.0.0.1/ a@example.org",
    "1. a_b_c __d__ ~~e~~ &amp; \\*",
    "# f",
    "> 50",
    "- g",
    "a -> b -- c <= 20",
]
# A page that does with an upload everything that could leak it.
CARELESS_PAGE = f"""
import tempfile, weakref
import streamlit as st
from transcox_app import server
from transcox_app.widgets import plain

server.SECONDS_TO_RETURN = 0.5
server.protect_patient_data()
server.watch_visitor()
tempfile.SpooledTemporaryFile.rollover = lambda self: print("spilled to disk", flush=True)

class Rows:
    pass

if "rows" not in st.session_state:
    st.session_state["rows"] = Rows()
    weakref.finalize(st.session_state["rows"], print, "rows freed", flush=True)
st.title("Careless")
for name in {NAMES!r}:
    st.info(plain(name))
if file := st.file_uploader("Cohort"):
    st.write("Received")
    st.button("Crash", on_click=lambda: float(file.getvalue()[:20]))
"""
# The app, reporting every file that it opens for writing, however briefly, and every address that it uses.
WATCHED_APP = """
import os, sys
from transcox_app.cli import main

def watch(event, args):
    writes = event == "open" and args[2] & (os.O_WRONLY | os.O_RDWR)
    if writes or event.startswith(("socket.bind", "socket.connect", "socket.get", "socket.send")):
        print("watched:", event, args, flush=True)

sys.addaudithook(watch)
main()
"""


@pytest.fixture
def careless(start_server, tmp_path):
    shutil.copytree(ROOT / ".streamlit", tmp_path / ".streamlit")
    (tmp_path / "careless.py").write_text(CARELESS_PAGE, encoding="utf-8")
    with start_server(script=tmp_path / "careless.py") as running:
        yield running


def test_an_upload_reaches_neither_disk_nor_log_and_goes_with_its_visitor(careless, new_visitor):
    visitor = new_visitor(careless).open()
    alerts = visitor.page.get_by_test_id("stAlert")
    assert [text.replace("\u2060", "").strip() for text in alerts.all_inner_texts()] == NAMES
    assert alerts.locator("a, img").count() == 0

    visitor.upload("Cohort", {"name": "a.csv", "mimeType": "text/csv", "buffer": b"Jane Roe,61\n" * 300_000})
    visitor.sees("Received").page.get_by_role("button", name="Crash").click()
    expect(visitor.page.get_by_test_id("stException")).to_be_visible()
    assert "Jane" not in visitor.text
    assert "rows freed" not in careless.log.read_text()

    visitor.page.close()
    deadline = time.monotonic() + 30
    while "rows freed" not in (log := careless.log.read_text()) and time.monotonic() < deadline:
        time.sleep(0.1)
    assert "rows freed" in log
    assert "ValueError" in log and "Jane" not in log and "spilled" not in log


def test_a_full_walk_writes_no_file_logs_no_value_and_calls_no_host(
    start_server, new_visitor, target, source
):
    patients = target.assign(name="Jane Roe", centre=["Roetown", "Doeville"] * 343, notes="x" * 2000)
    files = [
        {"name": "roe.csv", "mimeType": "text/csv", "buffer": table.to_csv(index=False).encode()}
        for table in (patients, source, patients.assign(time=[*target["time"][1:], "Roe"]))
    ]
    with start_server(command=[sys.executable, "-B", "-c", WATCHED_APP, "--port"]) as watched:
        app = new_visitor(watched).open("data").upload("Target cohort", files[2]).sees("Roe")
        app.upload("Target cohort", files[0]).upload("Source cohort", files[1]).sees("Ready.")
        app.go("Model").go("Validation").sees("The upright line is the chosen").download("Download table")
        app.go("Patient").download("Printout")
        app.page.get_by_role("tab", name="Many patients").click()
        app.upload("Patients to score", files[0]).download("Download table")
        app.page.get_by_role("tab", name="Save and report").click()
        assert app.download("Save the model") and app.download("Download the report")
        app.go("Simulation")
        sockets = psutil.Process(watched.pid).net_connections()
    assert {end.ip for socket in sockets for end in (socket.laddr, socket.raddr) if end} == {"127.0.0.1"}
    log = watched.log.read_text()
    assert "roe" not in log.lower()
    assert "watched: socket.bind" in log
    # Matplotlib, which lifelines imports, lists fonts; Streamlit keeps an id that it never sends.
    harmless = re.compile(r"127\.0\.0\.1|/dev/null|fontlist|machine_id")
    assert [line for line in re.findall("watched: .*", log) if not harmless.search(line)] == []
