"""A comparison of models in words and tables, as plain text."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import pandas as pd

from transcox_core.data.encoding import Encoding
from transcox_core.evaluation.assumptions import LEVEL, Assumptions
from transcox_core.evaluation.comparison import REFERENCE, Comparison, Interval
from transcox_core.evaluation.measures import MEASURES
from transcox_core.evaluation.verdict import FEWEST_EVENTS, NEGLIGIBLE, Verdict
from transcox_core.numerics.arrays import Flags
from transcox_core.reporting.text import format_interval, format_p, format_percent
from transcox_core.reporting.theme import STYLES, Style, series_style

HEADLINES = {
    "better": "Borrowing predicted these patients better",
    "better_by_shrinkage": "Trans-Cox did better, but the source's effects were of no use",
    "worse": "The target alone did better",
    "alike": "Borrowing made no practical difference",
    "unclear": "No clear difference: too few events to tell",
    "too_few_events": "Too few events to tell",
    "overlap": "No verdict: the source contains these patients",
    "not_compared": "No verdict: Trans-Cox has no score",
    "no_reference": "The target alone has too few events for a model of its own",
}
MODEL_MEANINGS = {
    "transcox": "Starts from the source's model, and learns what differs in your cohort.",
    "target": "An ordinary Cox model of your cohort, with no borrowing.",
    "source": "The source's model, used unchanged.",
    "recalibrated": "The source's model, with its level and spread of risk adjusted to your cohort.",
    "pooled": "One Cox model of both cohorts together, as if they were the same.",
    "stratified": "The cohorts share their hazard ratios, and each has its own baseline risk.",
    "no_covariates": "Gives every patient the same risk. A useful model must beat it.",
    "published": "The paper's own fit, without the extensions of the automatic one.",
    "lasso": "Shrinks every coefficient, and sets the weakest to exactly zero.",
    "ridge": "Shrinks every coefficient, and keeps them all.",
    "elastic_net": "Half lasso and half ridge, which suits covariates that go together.",
    "adaptive_lasso": "A lasso that shrinks strong effects less than weak ones.",
    "forward": "Adds the most significant covariate, one at a time.",
    "backward": "Drops the least significant covariate, one at a time.",
    "best_subset": "Finds the best set of covariates of each size.",
    "tree": "Splits the patients into groups that fare differently.",
    "bagging": "Averages 200 trees, each grown on a bootstrap sample.",
    "forest": "Averages 200 trees, each of whose splits sees only some covariates.",
}
_NOT_FROM_EFFECTS = (
    "Its fit gives the source's effects little weight, so any gain comes from shrinking your own estimates "
    "or from the baseline. A ridge or lasso model may do as well with no source."
)


class Statement(NamedTuple):
    headline: str
    sentences: list[str]


def model_style(model: str) -> Style:
    """The product's style for one of its models, and a plain one for a user's own."""
    return STYLES.get(model) or series_style(sum(model.encode()), model)


def model_names(models: Iterable[str]) -> str:
    return listed(model_style(model).label for model in models)


def listed(names: Iterable[str]) -> str:
    *first, last = names
    return f"{', '.join(first)} and {last}" if first else last


def verdict_headline(verdict: Verdict) -> str:
    if verdict.finding == "unclear" and abs(verdict.change.estimate) > NEGLIGIBLE:
        ahead = "Trans-Cox" if verdict.change.estimate < 0 else "The target alone"
        return f"{ahead} scored better, but there are too few events to tell it from chance"
    return HEADLINES[verdict.finding]


def verdict_statement(verdict: Verdict, comparison: Comparison, horizon_words: str) -> Statement:
    """`horizon_words` is the horizon as `TimeAxis.words` gives it."""
    basis = (
        f"Judged by {comparison.description}, on {verdict.patients:,} patients with {verdict.events:,} "
        f"events by {horizon_words}."
    )
    if verdict.finding == "overlap":
        sentences = [
            f"{comparison.also_in_source:,} of the tested patients are also in the source, so every model "
            "that borrows has seen their outcomes and looks better than it is. Remove them from the source."
        ]
    elif verdict.finding == "too_few_events":
        sentences = [
            f"A verdict needs at least {FEWEST_EVENTS} events, so do not rank the models by these scores."
        ]
    elif verdict.finding == "no_reference":
        sentences = ["So Trans-Cox is compared with the other models only.", *_against_others(verdict)]
    elif verdict.finding == "not_compared":
        sentences = ["It was not among the models, or could not be fitted to most of the resamples."]
    else:
        sentences = [_against_target(verdict, horizon_words), *_against_others(verdict)]
        if verdict.change.estimate < -NEGLIGIBLE and not comparison.source_was_useful:
            sentences.insert(1, _NOT_FROM_EFFECTS)
    return Statement(verdict_headline(verdict), [*sentences, basis])


def _change_words(change: float) -> str:
    return f"{format_percent(abs(change), int(abs(change) < 0.0995))} {'lower' if change < 0 else 'higher'}"


def _against_target(verdict: Verdict, horizon_words: str) -> str:
    estimate, lower, upper = map(_change_words, verdict.change)
    return (
        f"Up to {horizon_words}, Trans-Cox's prediction error was {estimate} than that of Cox on the "
        f"target alone (95% interval: {lower} to {upper})."
    )


def _against_others(verdict: Verdict) -> list[str]:
    others = dict(verdict.others)
    benchmark = others.pop("no_covariates", "better")
    beaten, winners, level = (
        [model for model, finding in others.items() if finding in findings]
        for findings in (["better"], ["worse"], ["alike", "unclear"])
    )
    sentences = [
        template.format(model_names(models))
        for template, models in (
            ("{} clearly did better than Trans-Cox.", winners),
            ("Trans-Cox clearly did better than {}.", beaten),
            ("Trans-Cox did not clearly differ from {}.", level),
        )
        if models
    ]
    if benchmark in ("worse", "alike", "unclear"):
        sentences.append("Trans-Cox was not clearly better than giving every patient the same risk.")
    return sentences


def comparison_cautions(comparison: Comparison) -> list[str]:
    """The models that are unstable, or missing from the comparison or from some of its resamples."""
    cautions = skipped_cautions(comparison.skipped)
    if comparison.reference_fault:
        cautions.append(
            f"The target alone is easy to beat here. {comparison.reference_fault} Its scores come from "
            "unstable fits, so compare Trans-Cox with “No covariates” too."
        )
    for model, (failed, total, reason) in comparison.failures().iterrows():
        fate = (
            "is scored on the rest"
            if len(comparison.rows([str(model)], comparison.times[0]))
            else "has no score"
        )
        cautions.append(
            f"{model_names([str(model)])} failed on {failed} of {total} resamples, and {fate}. {reason}"
        )
    for model in comparison.models:
        if len(comparison.rows([model], comparison.times[0])) and not len(comparison.rows([model], None)):
            cautions.append(
                f"{model_names([model])} has no score here: its follow-up ends before this horizon."
            )
    return cautions


def skipped_cautions(skipped: dict[str, str]) -> list[str]:
    return [
        f"Left out: {model_names(model for model in skipped if skipped[model] == reason)}. {reason}"
        for reason in dict.fromkeys(skipped.values())
    ]


def overview_table(
    comparison: Comparison, horizon: float | None = None, patients: Flags | None = None
) -> pd.DataFrame:
    """Every measure's estimate for every model."""
    columns = {
        measure.label: [
            comparison.score(name, model, horizon, patients).estimate for model in comparison.models
        ]
        for name, measure in MEASURES.items()
    }
    return pd.DataFrame(columns, _model_index(comparison.models))


def interval_table(scores: pd.DataFrame, measure: str) -> pd.DataFrame:
    """`Comparison.table` for reading."""
    decimals = 3 if MEASURES[measure].bounds == (0, 1) else 2
    values = scores[list(Interval._fields)].to_numpy()
    differences = scores.filter(like="difference").to_numpy()
    # One more decimal where differences would otherwise read as zero.
    finer = decimals + int((np.abs(differences[:, 0]) < 10 * 10.0**-decimals).any())
    columns = {
        f"{MEASURES[measure].label} (95% interval)": [
            format_interval(mid, low, high, decimals) for mid, low, high in values
        ],
        "Difference from the target alone (95% interval)": [
            format_interval(mid, low, high, finer) for mid, low, high in differences
        ],
    }
    table = pd.DataFrame(columns, _model_index(scores.index))
    return table if REFERENCE in scores.index else table.iloc[:, :1]


def _model_index(models: Iterable[str]) -> pd.Index:
    return pd.Index([model_style(model).label for model in models], name="Model")


def with_model_labels(table: pd.DataFrame) -> pd.DataFrame:
    """A table with models as its columns, or in its column `model`, for reading."""
    labels = {model: style.label for model, style in STYLES.items()}
    return table.replace({"model": labels}).rename(columns=lambda name: labels.get(name, name.capitalize()))


def learning_sentence(curve: pd.DataFrame) -> str:
    """What `learning_curve` found at its smallest and largest size."""
    errors = curve.pivot(index="patients", columns="model", values="estimate").dropna()
    if errors.empty:
        return "The models could not be fitted to so few patients."
    changes = errors["transcox"] / errors["target"] - 1
    first, last = (f"{_change_words(changes[size])} with {size:,}" for size in changes.index[[0, -1]])
    return f"Against the target alone, the error when borrowing was {first} local patients, and {last}."


def coefficient_rows(summaries: dict[str, pd.DataFrame], encoding: Encoding) -> pd.DataFrame:
    """Table 1, with the methods together under each term."""
    rows = [
        (
            label,
            model_style(method).label,
            row["coef"],
            row["se(coef)"],
            format_p(row["p"]),
            hazard_ratio_words(row),
        )
        for term, label in zip(encoding.terms, encoding.term_labels, strict=True)
        for method, row in ((method, summary.loc[term]) for method, summary in summaries.items())
    ]
    columns = ["Term", "Model", "Coefficient", "Standard error", "p-value", "Hazard ratio (95% interval)"]
    return pd.DataFrame(rows, columns=columns)


def hazard_ratio_words(row: pd.Series) -> str:
    ratio, lower, upper = row[["exp(coef)", "exp(coef) lower 95%", "exp(coef) upper 95%"]]
    return format_interval(ratio, lower, upper, 3 if upper - lower < 0.1 else 2)


def proportional_hazards_statement(checks: Assumptions, encoding: Encoding) -> Statement:
    failing = checks.proportional[checks.proportional["fails"]]
    if failing.empty and not checks.overall_p < LEVEL:
        return Statement(
            "No sign that effects change over time",
            [
                "The model gives each covariate one hazard ratio for all of follow-up. These patients fit "
                "that."
            ],
        )
    trends = {1: " (its hazard ratio rises)", -1: " (its hazard ratio falls)", 0: ""}
    names = [encoding[name].label + trends[int(trend)] for name, trend in failing["trend"].items()]
    where = f"for {listed(names)}" if names else "for the covariates together, though for none on its own"
    return Statement(
        "Some effects change over time",
        [
            f"Hazards are not proportional {where}.",
            "Every Cox model here, Trans-Cox included, then reports an average over follow-up, and risks "
            "can be too high at one horizon and too low at another. Check Calibration at the horizon that "
            "you will use.",
        ],
    )


def linearity_statement(checks: Assumptions, encoding: Encoding) -> Statement:
    if checks.linear.empty:
        return Statement("No straight-line effects to check", ["No covariate is a number with many values."])
    failing = [encoding[name].label for name in checks.linear.index[checks.linear["fails"]]]
    if not failing:
        return Statement(
            "No sign that effects are curved",
            [
                "The model takes each step up in a number to multiply the hazard equally. These patients "
                "fit that."
            ],
        )
    return Statement(
        "Some effects are curved",
        [
            f"A straight line does not describe the effect of {listed(failing)}.",
            "Risks will be off for patients with low or high values. On the Data page, take the logarithm or "
            "band the number, then validate again.",
        ],
    )


def assumption_table(tests: pd.DataFrame, encoding: Encoding) -> pd.DataFrame:
    columns = {
        "Covariate": [encoding[name].label for name in tests.index],
        "Finding": ["Fails" if fails else "No clear departure" for fails in tests["fails"]],
        "p-value": [format_p(p) for p in tests["p"]],
        "χ² statistic": tests["chi_squared"].to_numpy(),
        "Degrees of freedom": tests["df"].to_numpy(int),
    }
    return pd.DataFrame(columns)
