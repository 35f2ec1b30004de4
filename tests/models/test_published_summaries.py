"""tests/data/published holds what R's survival and lifelines export for the Cox model of source.csv, and the
same model as a journal would print it."""

import contextlib

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from transcox_core import InputError, SourceSummary, TransCoxFitter
from transcox_core.data.errors import Question
from transcox_core.data.examples import ASSETS
from transcox_core.evaluation.source_check import check_source
from transcox_core.models.published.pasted import pasted_effects, pasted_survival
from transcox_core.models.study import prepare_study

from_tables = SourceSummary.from_tables

R_MEANS = {"age": 55.97542, "nodes": 5.231565, "size_20_50": 0, "size_over_50": 0, "grade_3": 0, "hormone": 0}
MEANS = R_MEANS | {"size_20_50": 0.506468, "size_over_50": 0.16947, "grade_3": 0.76132, "hormone": 0.219276}
JOURNAL_SURVIVAL = {1: 0.8766, 3: 0.5891, 5: 0.4412}
JOURNAL = {"baseline_at": 1.15433, "time_unit": "years"}
# summary(coxph(Surv(time, event) ~ ., source, ties = "breslow"))$coefficients
R_COEFFICIENTS = [0.008227257, 0.286262307, 0.549460221, 0.289820046, 0.057297181, -0.295028585]
R_ERRORS = [0.002502433, 0.074550412, 0.095700475, 0.077391673, 0.005228484, 0.081135559]


@pytest.fixture
def files(data_folder):
    return data_folder / "published"


@pytest.fixture
def clinic(target):
    """The target with levels in words, as a clinic keeps it."""
    size = np.array(["<=20", "20-50", ">50"])[target["size_20_50"] + 2 * target["size_over_50"]]
    grade = np.where(target["grade_3"], 3, 1 + target.index % 2)
    words = target.assign(size=size, grade=grade, hormone=np.where(target["hormone"], "Yes", "No"))
    return words.drop(columns=["size_20_50", "size_over_50", "grade_3"])


def predictions(target, source):
    model = TransCoxFitter().fit(target, "time", "event", source=source, time_unit="days")
    return model.predict_survival_function(target, times=[180, 365, 730, 1095, 1825]).to_numpy()


def ratios(rows):
    return pd.DataFrame({"Variable": list(rows), "HR (95% CI)": list(rows.values())})


@pytest.mark.parametrize("patients", [120, 686])
@pytest.mark.parametrize(
    ("effects", "baseline", "at"),
    [
        ("r_coefficients", "r_basehaz_default", R_MEANS),
        ("r_hazard_ratios", "r_basehaz_default", R_MEANS),
        ("lifelines_summary", "lifelines_baseline", MEANS),
    ],
)
def test_exports_give_the_rows_predictions(target, source, files, effects, baseline, at, patients):
    tables, target = (files / f"{effects}.csv", files / f"{baseline}.csv"), target.head(patients)
    for known in (target, None):
        summary = from_tables(*tables, target=known, baseline_at=at, time_unit="days")
        np.testing.assert_allclose(summary.effects.coefficients, R_COEFFICIENTS, atol=3e-4)
        np.testing.assert_allclose(summary.effects.covariance.diagonal() ** 0.5, R_ERRORS, rtol=1e-3)
        np.testing.assert_allclose(predictions(target, summary), predictions(target, source), atol=0.01)
        assert summary.effects.events == 1059


def test_a_journal_table_gives_the_rows_predictions(target, source, clinic, files):
    table = files / "journal_table.csv"
    expected = predictions(target, source)
    summary = from_tables(table, JOURNAL_SURVIVAL, target=target, **JOURNAL)
    assert summary.encoding.terms == list(target.columns[2:])
    assert summary.effects.events == pytest.approx(1059, rel=0.35)
    np.testing.assert_allclose(predictions(target, summary), expected, atol=0.03)

    summary = from_tables(
        table, JOURNAL_SURVIVAL, target=clinic, reference_levels={"grade": [1, 2]}, **JOURNAL
    )
    assert summary.encoding.terms == ["age", "size=20-50", "size=>50", "grade=3", "nodes", "hormone=Yes"]
    np.testing.assert_allclose(predictions(clinic, summary), expected, atol=0.03)


def test_what_no_table_states_is_asked(target, clinic, files):
    effects, baseline = files / "r_coefficients.csv", files / "r_basehaz_default.csv"
    two_models = ratios({"age": "1.1 (1.0-1.2)"}).assign(**{"Adjusted HR": "1.2 (1.1-1.3)"})
    for argument, tables, options in [
        ("baseline_at", (effects, baseline), {"time_unit": "days"}),
        ("baseline_at", (effects, baseline), {"time_unit": "days", "baseline_at": {"age": 56, "nodes": 5}}),
        ("time_unit", (effects, baseline), {"baseline_at": R_MEANS}),
        ("estimates", (pd.DataFrame({"term": ["age"], "estimate": [0.9], "std.error": [0.1]}),), {}),
        ("estimate_column", (two_models,), {}),
        ("events", (ratios({"age": 1.01}),), {"target": target}),
        ("reference_levels", (files / "journal_table.csv",), {"target": clinic}),
        (
            "reference_levels",
            (ratios({"Size >50 vs 0-20": "2 (1-4)", "Size 20-50": "2 (1-4)"}),),
            {"target": clinic},
        ),
        ("baseline_kind", (effects, pd.DataFrame({"time": [1, 2, 3], "hazard": [0.2, 0.1, 0.3]})), {}),
    ]:
        with pytest.raises(Question, match=argument):
            from_tables(*tables, **options)


def test_without_a_baseline_or_errors_the_coefficients_are_still_lent(target):
    table = pd.DataFrame({"coef": R_COEFFICIENTS}, index=target.columns[2:])
    summary = from_tables(table, target=target, events=1059)
    assert summary.effects.baseline is None
    np.testing.assert_allclose(summary.effects.covariance.diagonal() ** 0.5, R_ERRORS, rtol=0.45)
    few = target.head(60)
    alone = TransCoxFitter(lambda_eta=0, lambda_xi=0).fit(few, "time", "event", source=summary).params_
    borrowed = TransCoxFitter().fit(few, "time", "event", source=summary).params_
    assert np.abs(borrowed - R_COEFFICIENTS).sum() < 0.7 * np.abs(alone - R_COEFFICIENTS).sum()


@pytest.mark.parametrize(
    ("row", "term", "per"),
    [
        ("Age at diagnosis (years)", "age", 1),
        ("Age, per 10 years", "age", 10),
        ("Age (per decade)", "age", 10),
        ("I(age/10)", "age", 10),
        ("Number of positive lymph nodes", "nodes", 1),
        ("hormoneYes", "hormone=Yes", 1),
        ("hormone[T.Yes]", "hormone=Yes", 1),
        ("Hormone therapy (yes vs no)", "hormone=Yes", 1),
        ("Hormone therapy, no vs. yes", "hormone=No", 1),
        ("Grade III vs I", "grade=3", 1),
        ("Tumor size > 50 mm (ref: ≤20 mm)", "size=>50", 1),
    ],
)
def test_rows_are_matched_however_they_are_worded(clinic, row, term, per):
    summary = from_tables(ratios({row: "2 (1-4)"}), target=clinic)
    assert summary.encoding.terms == [term]
    assert summary.effects.coefficients == pytest.approx([np.log(2) / per])


@pytest.mark.parametrize(
    "row",
    [
        "Age over 50", "Age ≥65 years", "Age, per month", "Age, per SD", "age:nodes", "age:hormone",
        "I(age^2)", "Positive nodes", "Nodes 1–3", "log10(nodes)", "No hormone therapy",
        "Hormone (no vs yes)", "Size 20–50 cm²", "Grade 3 or 4", "Hormone receptor positive",
    ],
)  # fmt: skip
def test_a_row_that_only_resembles_a_column_is_asked(target, row):
    with pytest.raises(Question, match="terms"):
        from_tables(ratios({row: "2 (1-4)"}), target=target)


def test_stated_terms_logarithms_and_covariates_that_the_target_lacks(target):
    table = ratios(
        {"Alter": "2 (1-4)", "log(nodes + 1)": "2 (1-4)", "Untreated": "2 (1-4)", "Ki67": "2 (1-4)"}
    )
    summary = from_tables(
        table, target=target, terms={"Alter": "age/10", "Untreated": "hormone=0", "Ki67": None}
    )
    patient = {"age": 50, "nodes": np.e - 1, "hormone": 0, "Ki67": 0}
    assert summary.encoding.transform(patient) @ summary.effects.coefficients == pytest.approx(7 * np.log(2))
    with pytest.raises(Question, match="Ki67"):
        prepare_study(target, "time", "event", summary)


PASTED = {
    "from a PDF": "Characteristic HR (95% CI) P value\nAge 1.01 (1.00–1.02) 0.04\nSize, mm\n≤20 1.00 (ref)\n"
    "20–50 1.33 (1.15–1.54) <0.001\n>50 1.73 (1.44–2.09) <0.001\nHormone therapy 0.75 (0.64 to 0.87)",
    "from a spreadsheet": "Variable\tLevel\tHazard ratio\t95% CI\nAge\t\t1,01\t1,00-1,02\nSize\t≤20\t\t\n"
    "\t20-50\t1,33\t1,15-1,54\n\t>50\t1,73\t1,44-2,09\nHormone\tNo\tReference\t\n\tYes\t0,75\t0,64-0,87",
    "from the Lancet": "Name\tHR\nAge\t1·01 (1·00–1·02)\nSize 20–50\t1·33 (95% CI 1·15–1·54)*\n"
    "Size >50\t1·73 [1·44, 2·09]; p<0.001\nHormone\t0·75 (0·64–0·87)",
    "typed with commas": "name,HR,lower,upper\nAge,1.01,1.00,1.02\nSize 20-50,1.33,1.15,1.54\n"
    "Size >50,1.73,1.44,2.09\nHormone,0.75,0.64,0.87",
    "from R's console": "      coef exp(coef) se(coef) z Pr(>|z|)\nage 0.00995 1.01 0.005 1.9 0.04 *\n"
    "size20-50 0.2852 1.33 0.0745 3.8 0.0001 ***\nsize>50 0.5481 1.73 0.095 5.7 < 2e-16 ***\n"
    "hormoneYes -0.2877 0.75 0.078 -3.6 0.0003 ***\n---\nSignif. codes: 0",
}


@pytest.mark.parametrize("text", PASTED.values(), ids=PASTED)
def test_pasted_tables(clinic, text):
    summary = from_tables(pasted_effects(text), target=clinic)
    assert summary.encoding.terms == ["age", "size=20-50", "size=>50", "hormone=Yes"]
    assert summary.encoding["size"].levels[0] == "<=20"
    np.testing.assert_allclose(np.exp(summary.effects.coefficients), [1.01, 1.33, 1.73, 0.75], rtol=1e-3)
    np.testing.assert_allclose(
        summary.effects.covariance.diagonal() ** 0.5, [0.005, 0.0745, 0.095, 0.078], rtol=0.02
    )


@pytest.mark.parametrize(
    "columns",
    [
        {"Haz. ratio": 2, "Std. err.": 0.5, "z": 2.7726},
        {"HR (90% CI)": "2 (1.3257-3.0173)"},
        {"B": 0.69315, "SE": 0.25, "Exp(B)": 2},
        {"Coefficient (SE)": "0.69315 (0.25)"},
        {"coef": 0.69315, "se(coef)": 0.1, "robust se": 0.25},
        {"β (95% CI)": "0.69315 (0.2032 to 1.1831)"},
    ],
)
def test_standard_errors_in_other_programs_layouts(columns):
    effects = from_tables(pd.DataFrame([{"name": "x"} | columns])).effects
    assert (*effects.coefficients, effects.covariance[0, 0] ** 0.5) == pytest.approx(
        (np.log(2), 0.25), rel=1e-3
    )


@pytest.mark.parametrize(
    "baseline",
    [
        {"years": [1, 3], "survival": [0.9, 0.6]},
        {"Time": ["3 years", "1 year"], "S0(t)": ["60%", "90%"]},
        {"Time (years)": [0, 1, 3, 9], "Survival (%)": [100, 90, 60, 0]},
        pasted_survival("1 year: 90%\n3 years: 60%"),
        pasted_survival("Years\tSurvival\n1\t0,9\n3\t0,6"),
        pasted_survival("years,risk\n1,0.1\n3, 0.4"),
        {"years": [1, 3], "risk": [0.1, 0.4]},
        {"cumhaz": -np.log([0.9, 0.6]), "years": [1, 3]},
    ],
)
def test_baselines_in_any_form(baseline):
    summary = from_tables(ratios({"x": "2 (1-4)"}), baseline, baseline_at="zero", events=100)
    assert summary.time_unit == "years"
    assert summary.effects.model().survival(np.array([[1.0]]), np.array([1, 3])).ravel() == pytest.approx(
        [0.81, 0.36]
    )


@pytest.mark.parametrize(
    ("cell", "baseline", "message"),
    [
        ("1.5 (1.6-2.0)", None, "does not fit"),
        ("-0.3 (-0.5 to 0.1)", None, "not a hazard ratio"),
        ("n.s.", None, "not a hazard ratio"),
        ("2 (1-4)", {"time": [1, 2], "survival": [0.5, 0.6]}, "rises"),
        ("2 (1-4)", {"time": [1, 1], "hazard": [0.1, 0.2]}, "stratified"),
        ("2 (1-4)", {"time": [1, 2], "hazard": [0.1, 0.2], "strata": ["a", "b"]}, "stratified"),
        ("2 (1-4)", {"time": [1, 2], "survival": [0.9, "soon"]}, "soon"),
    ],
)
def test_impossible_tables_are_refused(cell, baseline, message):
    with pytest.raises(InputError, match=message):
        from_tables(ratios({"x": cell}), baseline, baseline_at="zero", time_unit="days", events=50)


@pytest.mark.parametrize("cell", ["(0.29)", "0.29-", "- 0.29", "#DIV/0!", "<0.01", None])
def test_a_coefficient_that_is_not_a_plain_number_is_refused(cell):
    table = pd.DataFrame({"name": ["age", "hormone"], "coef": [0.01, cell], "se(coef)": [0.002, 0.08]})
    with pytest.raises(InputError, match="hormone"):
        from_tables(table)


def test_the_order_of_columns_does_not_matter(files):
    tables = [pd.read_csv(files / f"lifelines_{name}.csv") for name in ("summary", "baseline")]
    plain, turned = (
        from_tables(*(table.iloc[:, ::step] for table in tables), baseline_at=MEANS, time_unit="days").effects
        for step in (1, -1)
    )
    np.testing.assert_array_equal(turned.covariance, plain.covariance)
    np.testing.assert_array_equal(turned.baseline.times, plain.baseline.times)


def test_the_templates_read_as_they_stand():
    target = pd.DataFrame(
        {"age": [50, 60, 70], "stage": ["I", "II", "III"], "chemotherapy": ["no", "yes", "no"]}
    )
    tables = [ASSETS / "templates" / name for name in ("hazard_ratios.csv", "baseline.csv")]
    summary = from_tables(*tables, target=target, baseline_at="zero")
    assert summary.encoding.terms == ["age", "stage=II", "stage=III", "chemotherapy=yes"]
    assert np.exp(summary.effects.coefficients) == pytest.approx([1.2**0.1, 1.5, 2.4, 0.8])


def test_the_check_shows_a_wrong_time_unit(target, files):
    cohort = prepare_study(target, "time", "event", time_unit="days").target
    right, wrong = (
        check_source(
            from_tables(
                files / "journal_table.csv", JOURNAL_SURVIVAL, target=cohort, **JOURNAL | {"time_unit": unit}
            ),
            cohort,
        )
        for unit in ("years", "months")
    )
    assert right.expected == pytest.approx(right.observed, rel=0.1)
    assert wrong.expected > 10 * wrong.observed


PIECES = [
    "age",
    "HR",
    "coef",
    "se(coef)",
    "ref",
    "1",
    "0",
    "1.5",
    "-0.2",
    "1e999",
    "(1-2)",
    "(",
    " ",
    "\t",
    "\n",
    ",",
    ";",
]


@settings(max_examples=300)
@given(st.lists(st.sampled_from(PIECES), max_size=25).map("".join))
def test_any_pasted_text_gives_a_usable_summary_or_a_message(text):
    with contextlib.suppress(InputError):
        target = pd.DataFrame({"age": [40, 50, 60]})
        effects = from_tables(
            pasted_effects(text), target=target, estimates="hazard ratios", events=10
        ).effects
        assert np.isfinite(effects.coefficients).all() and (np.linalg.eigvalsh(effects.covariance) > 0).all()
