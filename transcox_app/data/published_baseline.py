"""The questions about a published baseline: what it is, for whom it holds, and in which time unit."""

from itertools import cycle
from typing import Any

import streamlit as st

from transcox_app.data.published_tables import KEPT, answered, settle, typed_table, uploaded_table
from transcox_app.widgets import plain
from transcox_core.data.cohort import Cohort
from transcox_core.data.units import DAYS_IN
from transcox_core.models.published.assemble import SAME_UNIT
from transcox_core.models.published.baseline import KINDS, read_curve
from transcox_core.models.published.matching import TargetColumns
from transcox_core.models.published.pasted import pasted_survival
from transcox_core.models.published.terms import Matches

NONE, TYPED, UPLOADED = "No baseline", "Type survival at a few times", "Upload a curve"
ZERO, R_MEANS, MEANS, PREDICTOR = PLACES = (
    "All covariates zero",
    "The means, with 0/1 columns at zero",
    "The mean of every column",
    "A stated linear predictor",
)
USED_BY = (
    "R's basehaz with centered = FALSE; Stata",
    "R's basehaz and survfit by default",
    "lifelines",
    "Many published risk scores",
)


def baseline_options(target: Cohort, matches: Matches, columns: TargetColumns) -> dict[str, Any]:
    """The keywords of `summary_from_tables` that concern the baseline."""
    way = st.radio(
        "Does the source give its baseline survival?",
        [NONE, TYPED, UPLOADED],
        key="published-baseline-way",
        horizontal=True,
        help="With a baseline, the source lends its level of risk as well as its hazard ratios.",
        **KEPT,
    )
    if way == NONE:
        return {}
    if way == TYPED:
        label, example = "Time and survival, one pair to a line", "1  0.88\n3  0.59\n5  0.44"
        table, key = typed_table(label, "published-survival", example, pasted_survival), "typed"
    else:
        table, key = uploaded_table(
            "Baseline curve: times, and survival or cumulative hazard", "published-curve"
        )
    curve, answers = settle(
        lambda baseline_kind=None: read_curve(table, baseline_kind), lambda _: [*KINDS], key
    )
    units = [*DAYS_IN, SAME_UNIT]
    unit = st.selectbox(
        f"Time unit of the baseline, which ends at {curve.times[-1]:g}",
        units,
        index=units.index(curve.unit) if curve.unit else None,
        format_func=lambda unit: "the same as in my cohort" if unit == SAME_UNIT else unit,
        key=f"published-unit-{key}-{curve.unit}",
        **KEPT,
    )
    if unit in DAYS_IN and target.time_unit is None:
        st.warning(
            "Your cohort's time unit is not set, so the baseline cannot be converted to it. Set it above."
        )
    place = st.radio(
        "For which patient does the baseline hold?",
        PLACES,
        index=None,
        captions=USED_BY,
        key=f"published-place-{key}",
        **KEPT,
    )
    at = _position(answered(place), matches, columns)
    return {"baseline": table, "baseline_at": at, "time_unit": answered(unit), **answers}


def _position(place: str, matches: Matches, columns: TargetColumns) -> str | float | dict[str, float]:
    if place == ZERO:
        return "zero"
    if place == PREDICTOR:
        label = "Linear predictor (the sum of coefficient × value) at the baseline"
        return answered(st.number_input(label, value=None, format="%g", key="published-predictor", **KEPT))
    groups = {effect.name for effect, term in matches if columns.is_group(term)}
    values: dict[str, Any] = dict.fromkeys(groups, 0.0) if place == R_MEANS else {}
    cells = cycle(st.columns(3))
    for effect, term in [(effect, term) for effect, term in matches if effect.name not in values]:
        is_group = effect.name in groups
        # A row "per 10 years" still takes its mean in years.
        name = effect.name if term.per == 1 else columns.covariates[term.column].label
        values[effect.name] = next(cells).number_input(
            plain(f"{name}: {'share of patients, 0 to 1,' if is_group else 'mean'} in the source"),
            min_value=0.0 if is_group else None,
            max_value=1.0 if is_group else None,
            value=None,
            format="%g",
            key=f"published-mean-{effect.name}-{term}",
            **KEPT,
        )
    return {name: answered(value) for name, value in values.items()}
