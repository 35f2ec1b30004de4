"""Timings through the Python interface."""

import tracemalloc
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from benchmarks.peers import against_r
from benchmarks.stopwatch import Timing, cohort_table, median_seconds
from transcox_core import (
    CoxFitter,
    ElasticNetCoxFitter,
    RandomSurvivalForestFitter,
    SelectionCoxFitter,
    SourceSummary,
    SurvivalTreeFitter,
    TransCoxFitter,
    compare_models,
    prepare_study,
    read_table,
    summarize,
)
from transcox_core.evaluation.assumptions import check_assumptions
from transcox_core.evaluation.cohort_comparison import compare_cohorts
from transcox_core.evaluation.learning import learning_curve
from transcox_core.reporting.documents.report import write_report
from transcox_core.simulation.replicates import run_replicates
from transcox_core.simulation.scenarios import SAME

OUTCOME = ("time", "event")
TIMES = [0.6, 1.2]


def timings(folder: Path, large_file: Path) -> Iterator[Timing]:
    for work, (run, target) in _on_usual_cohorts(folder).items():
        yield Timing(work, median_seconds(run), target)
    for patients, terms, fitter, peer, target in (
        (6400, 5, CoxFitter(), "coxph", "≤ 0.5 × R"),
        (1_000_000, 20, CoxFitter(), "coxph", "≤ 0.5 × R"),
        (400, 8, ElasticNetCoxFitter(), "cv.glmnet", "≤ 4 × R"),
        (1000, 100, ElasticNetCoxFitter(), "cv.glmnet", "≤ 4 × R"),
    ):
        large = patients == 1_000_000
        table, file = cohort_table(patients, terms), large_file if large else folder / "peer.csv"
        if not large:
            table.to_csv(file, index=False)
        seconds = median_seconds(partial(fitter.fit, table, *OUTCOME, warn=False))
        name = "Cox" if peer == "coxph" else "Cross-validated lasso path"
        yield Timing(
            f"{name}, {patients:,} × {terms}",
            seconds,
            target,
            against_r(seconds, peer, file, 1 if large else 7),
        )


def growth(folder: Path) -> Iterator[list[str]]:
    """For each step, how many times the time and the peak memory grow with ten times the rows."""
    small, large = (_steps(folder, rows) for rows in (20_000, 200_000))
    for step in small:
        ratios = [measure(large[step]) / measure(small[step]) for measure in (median_seconds, _peak_bytes)]
        yield [step, *(f"{ratio:.1f}" for ratio in ratios)]


def _on_usual_cohorts(folder: Path) -> dict[str, tuple[Callable[[], object], str]]:
    target, source, many = cohort_table(250), cohort_table(6400), cohort_table(100_000)
    wide = cohort_table(500, 100), cohort_table(6400, 100)
    summary, study = summarize(source, *OUTCOME), prepare_study(target, *OUTCOME, source)
    model, file = TransCoxFitter().fit_study(study), folder / "saved.json"
    comparison = compare_models(study)
    return {
        "One fit at given penalties, from a summary": (
            lambda: TransCoxFitter(5, 50).fit(target, *OUTCOME, summary),
            "≤ 0.01 L",
        ),
        "One fit as published, from a summary": (
            lambda: TransCoxFitter(1, 1, as_published=True).fit(target, *OUTCOME, summary),
            "≤ 0.01 L",
        ),
        "The automatic analysis from both DataFrames, with intervals": (
            lambda: TransCoxFitter().fit(target, *OUTCOME, source).predict_survival_interval(target, TIMES),
            "≤ 0.1 L",
        ),
        "1,000 bootstraps with tuning repeated, one core": (lambda: model.bootstrap(1000), "≤ 25 L"),
        "Automatic fit, 500 patients and 100 terms": (
            lambda: TransCoxFitter().fit(wide[0], *OUTCOME, wide[1]),
            "≤ 10 L",
        ),
        "Risks and intervals for 100,000 patients": (lambda: model.score_patients(many, TIMES), "≤ 10 L"),
        "One patient's risk, with an unknown input": (
            lambda: model.prognosis(target.iloc[0].to_dict() | {"X1": None}).risk(1.2),
            "",
        ),
        "The default validation": (lambda: compare_models(study), "≤ 5 s"),
        "Learning curve": (lambda: learning_curve(study), ""),
        "Assumption checks": (lambda: check_assumptions(study.target), ""),
        "Forward selection": (lambda: SelectionCoxFitter("forward").fit_study(study), ""),
        "Pruned survival tree": (lambda: SurvivalTreeFitter().fit_study(study), ""),
        "Random forest": (lambda: RandomSurvivalForestFitter().fit_study(study), ""),
        "Save and reopen a summary": (lambda: summary.save(file) or SourceSummary.load(file), ""),
        "Save and reopen a model": (lambda: model.save(file) or TransCoxFitter.load(file), ""),
        "The report": (lambda: write_report(model, comparison=comparison), ""),
        "100 simulated draws, all six methods": (lambda: run_replicates(SAME, 100), ""),
    }


def _steps(folder: Path, rows: int) -> dict[str, Callable[[], object]]:
    table, file = cohort_table(rows), folder / f"{rows}.csv"
    table.to_csv(file, index=False)
    summary = summarize(cohort_table(6400), *OUTCOME)
    study, small = prepare_study(table, *OUTCOME, summary), prepare_study(cohort_table(250), *OUTCOME, table)
    model = TransCoxFitter().fit_study(small)
    return {
        "Read a CSV file": lambda: read_table(file),
        "Summarize a source": lambda: summarize(table, *OUTCOME),
        "Compare the cohorts": lambda: compare_cohorts(small.target, small.source_cohorts[0]),
        "Automatic fit, by the target's rows": lambda: TransCoxFitter().fit_study(study),
        "Fit at given penalties": lambda: TransCoxFitter(5, 50).fit_study(study),
        "Assumption checks": lambda: check_assumptions(study.target),
        "Validate on a further cohort": lambda: compare_models(
            small, ["transcox", "target"], validation=study.target
        ),
        "Score patients": lambda: model.score_patients(table, TIMES),
    }


def _peak_bytes(work: Callable[[], object]) -> float:
    tracemalloc.start()
    work()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak
