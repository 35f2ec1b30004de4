"""Timings through the `transcox` command, Python's start included."""

import subprocess
import sys
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import psutil

from benchmarks.stopwatch import Timing, cohort_table, median_seconds

OUTCOME = ("--time", "time", "--event", "event")


def timings(folder: Path, large_file: Path) -> Iterator[Timing]:
    target, source, many = (folder / f"{name}.csv" for name in ("target", "source", "many"))
    for file, patients in ((target, 250), (source, 6400), (many, 100_000)):
        cohort_table(patients).to_csv(file, index=False)
    model, summary = folder / "model.json", folder / "summary.json"
    commands = {
        "`fit`, 250 and 6,400 patients": (
            ["fit", target, "--source", source, *OUTCOME, "--output", model],
            "",
        ),
        "`predict`, 100,000 patients": (["predict", model, many, "--times", "0.6,1.2"], "≤ 10 L"),
        "`summarize`, 1,000,000 rows × 20 terms": (
            ["summarize", large_file, *OUTCOME, "--output", summary],
            "≤ 50 L, ≤ 1.5 GB",
        ),
    }
    for work, (arguments, limit) in commands.items():
        peaks: list[int] = []
        seconds = median_seconds(partial(_run, arguments, peaks))
        yield Timing(work, seconds, limit, f"{max(peaks) / 1e9:.2f} GB at most")


def _run(arguments: list[str | Path], peaks: list[int]) -> None:
    command = [sys.executable, "-m", "transcox_app.cli", *map(str, arguments)]
    process = psutil.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    while process.poll() is None:
        peaks.append(process.memory_info().rss)
        time.sleep(0.005)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, command)
