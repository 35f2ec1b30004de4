"""The same work in lifelines and R."""

import shutil
import subprocess
from pathlib import Path

import pandas as pd
from lifelines import CoxPHFitter

from benchmarks.stopwatch import median_seconds

R_CALLS = {
    "coxph": ("survival", "coxph(Surv(time, event) ~ ., d, ties = 'breslow')"),
    "cv.glmnet": ("glmnet", "cv.glmnet(x, survival::Surv(d$time, d$event), family = 'cox')"),
}


def lifelines_seconds(table: pd.DataFrame) -> float:
    return median_seconds(lambda: CoxPHFitter().fit(table, "time", "event"))


def against_r(seconds: float, function: str, file: Path, repeats: int = 7) -> str:
    """Our time as a multiple of R's for the table in `file`, reading not counted."""
    package, call = R_CALLS[function]
    script = (
        f"library({package}); d <- read.csv(commandArgs(TRUE)[1], colClasses = 'numeric'); "
        "x <- as.matrix(d[-(1:2)]); "
        f"cat(median(replicate({repeats}, system.time({call})[['elapsed']])))"
    )
    if shutil.which("Rscript"):
        run = subprocess.run(["Rscript", "-e", script, file], capture_output=True, text=True, check=False)
        if run.returncode == 0:
            return f"{seconds / float(run.stdout):.2g} × `{function}`"
    return f"R's {package} is not installed"
