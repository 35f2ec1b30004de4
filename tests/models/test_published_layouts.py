"""Cox tables as R, Stata, SPSS and journals lay them out. The numbers are those of source.csv's model."""

import numpy as np
import pandas as pd
import pytest

from transcox_core import InputError, Question, SourceSummary, read_table
from transcox_core.models.published.pasted import pasted_effects

from_tables = SourceSummary.from_tables

R_CONSOLE = """Call:
coxph(formula = Surv(time, event) ~ ., data = d)

  n= 1546, number of events= 1059

                coef exp(coef)  se(coef)      z Pr(>|z|)
age         0.008228  1.008262  0.002502  3.288 0.001009 **
sizemedium  0.286337  1.331541  0.074550  3.841 0.000123 ***
sizelarge   0.549460  1.732318  0.095700  5.743 9.3e-09 ***
---
Signif. codes:  0 '***' 0.001 '**' 0.01 '*' 0.05 '.' 0.1 ' ' 1
"""
STATA_CONSOLE = """Cox regression with Breslow method for ties
------------------------------------------------------------------------------
          _t | Haz. ratio   Std. err.      z    P>|z|     [95% conf. interval]
-------------+----------------------------------------------------------------
         age |   1.008261   .0025231     3.29   0.001     1.003328    1.013219
             |
        size |
      small  |          1  (base)
     medium  |   1.331442   .0992595     3.84   0.000     1.150442    1.540918
      large  |   1.732318   .1657837     5.74   0.000     1.436043    2.089718
------------------------------------------------------------------------------
"""
STATA_WITHOUT_INTERVALS = """_t\tHaz. Ratio\tStd. Err.
age\t1.008261\t.0025231
medium.size\t1.331442\t.0992595
large.size\t1.732318\t.1657837
"""
SPSS_WITH_COMMAS = """Variables in the Equation
\tB\tSE\tWald\tdf\tSig.\tExp(B)\t95,0% CI for Exp(B)\t
\t\t\t\t\t\t\tLower\tUpper
age\t,008\t,003\t10,8\t1\t,001\t1,008\t1,003\t1,013
size\t\t\t33,1\t2\t,000
size(1)\t,286\t,075\t14,7\t1\t,000\t1,331\t1,150\t1,541
size(2)\t,549\t,096\t33,0\t1\t,000\t1,732\t1,436\t2,090
"""


@pytest.fixture
def clinic(target):
    size = np.array(["small", "medium", "large"])[target["size_20_50"] + 2 * target["size_over_50"]]
    return target[["time", "event", "age", "hormone"]].assign(size=size, grade=1 + target.index % 3)


@pytest.mark.parametrize(
    ("text", "terms"),
    [
        (R_CONSOLE, {}),
        (STATA_CONSOLE, {}),
        (STATA_WITHOUT_INTERVALS, {}),
        (SPSS_WITH_COMMAS, {"size(1)": "size=medium", "size(2)": "size=large"}),
    ],
    ids=["R", "Stata", "Stata without intervals", "SPSS"],
)
def test_programs_output_as_pasted(clinic, text, terms):
    summary = from_tables(pasted_effects(text), target=clinic, terms=terms)
    assert summary.encoding.terms == ["age", "size=medium", "size=large"]
    np.testing.assert_allclose(summary.effects.coefficients, [0.0082, 0.2863, 0.5495], atol=6e-4)
    np.testing.assert_allclose(
        summary.effects.covariance.diagonal() ** 0.5, [0.0025, 0.0746, 0.0957], atol=6e-4
    )


@pytest.mark.parametrize("row", ["grade(1)", "hormone(1)"])
def test_the_level_of_an_spss_contrast_is_asked(clinic, row):
    with pytest.raises(Question, match="terms"):
        from_tables({"name": [row], "B": [0.3], "SE": [0.1]}, target=clinic)


@pytest.mark.parametrize(
    ("rows", "terms", "ratios"),
    [
        ("Grade\nI–II ref\nIII 2 (1-4)", {}, [1, 1, 2]),
        ("Hormone\nYes 1.5 (1-2.25)\nNo ref\nGrade\n3 3 (1-9)\n2 2 (1-4)\n1 ref", {}, [1, 2, 3]),
        ("Grade\n1 ref\n2–3 2 (1-4)", {"Grade: 2–3": "grade=2 or 3"}, [1, 2, 2]),
        ("1b.grade ref\n2.grade 2 (1-4)\n3.grade 3 (1-9)", {}, [1, 2, 3]),
    ],
)
def test_reference_rows_and_grouped_levels(clinic, rows, terms, ratios):
    summary = from_tables(pasted_effects(f"Variable HR\n{rows}"), target=clinic, terms=terms)
    x = summary.encoding.transform({"grade": [1, 2, 3], "hormone": [0, 0, 0]})
    assert np.exp(x @ summary.effects.coefficients) == pytest.approx(ratios)


def test_row_numbers_are_not_taken_for_a_baselines_times(data_folder):
    effects, baseline = (
        data_folder / "published" / f"r_{name}.csv" for name in ("coefficients", "basehaz_default")
    )
    timeless = pd.read_csv(baseline).drop(columns="time")
    for table in (
        timeless,
        timeless[["hazard"]],
        timeless.iloc[[100, 400, 700]],
        timeless.set_axis(["X", "baseline hazard"], axis=1),
        {"": [1, 2, 3], "surv": [0.88, 0.59, 0.44]},
        pd.Series([0.88, 0.59, 0.44]),
    ):
        with pytest.raises(InputError, match="no column of times"):
            from_tables(effects, table, baseline_at="zero", time_unit="days")
    monthly = {month: 0.99**month for month in range(1, 37)}
    summary = from_tables(effects, monthly, baseline_at="zero", time_unit="months", events=500)
    assert summary.effects.baseline.times[-1] == 36


@pytest.mark.parametrize(
    ("text", "term", "coefficient"),
    [
        ("Variable,Unit,HR\nAge,10 years,1.5 (1-2.25)", "age", np.log(1.5) / 10),
        ("Variable,HR per 5 units\nAge,1.5 (1-2.25)", "age", np.log(1.5) / 5),
        ("Variable,β ± SE\nAge,0.008 ± 0.0025", "age", 0.008),
        ("Variable;HR;95%-KI\nAge;1,5;1,00–2,25", "age", np.log(1.5)),
        ("Variable,,HR\nSize,small,-\n,large,1.5 (1-2.25)", "size=large", np.log(1.5)),
        ('"coef" "se(coef)" "Pr(>|z|)"\n"d$age" 0.01 0.002 0.1\n"d$hormone" 0.3 0.1 0.1', "age", 0.01),
        (",log HR,log HR SE,HR\nI(age/2.5),0.1,0.02,1.1052", "age", 0.04),
    ],
)
def test_further_layouts(clinic, text, term, coefficient):
    summary = from_tables(read_table(text.encode()), target=clinic)
    assert summary.encoding.terms[0] == term
    assert summary.effects.coefficients[0] == pytest.approx(coefficient)


@pytest.mark.parametrize(
    ("text", "keyword"),
    [
        ("Variable,HR per SD\nAge,1.5 (1-2.25)", "terms"),
        ("Variable,HR\nPer SD,\nAge,1.5 (1-2.25)", "terms"),
        ("Variable,HR\nAge per 10% increase,1.5 (1-2.25)", "terms"),
        ("Variable,Reference,HR\nHormone,Yes,1.5 (1-2.25)", "terms"),
        (",coef,se(coef)\nI(!hormone)TRUE,0.3,0.1", "terms"),
        ("Variable,HR,Adjusted\nAge,1.5 (1-2.25),1.2 (1-1.44)", "estimate_column"),
        ("Variable,Coefficient,SE,HR\nAge,0.4,0.1,1.2 (1-1.44)", "estimate_column"),
        (",b,se,z\nage,1.008261,.0025231,3.29", "estimates"),
    ],
)
def test_whatever_changes_a_rows_meaning_is_asked_about(clinic, text, keyword):
    with pytest.raises(Question) as asked:
        from_tables(read_table(text.encode()), target=clinic)
    assert asked.value.argument == keyword


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Variable\tHR\nAge\t1.5 (1-2.25)\t1.2 (1-1.44)", "several models"),
        ("Age\t1.5\t1-2.25\t0.01\t1.2\t1-1.44", "several models"),
        ("Age\t1546\t1.5 (1-2.25)", "several models"),
        ("Variable HR P\nAge 1.02 0.01", "Write the line"),
    ],
)
def test_no_pasted_number_is_passed_over(clinic, text, message):
    with pytest.raises(InputError, match=message):
        from_tables(pasted_effects(text), target=clinic, estimates="hazard ratios")


def test_a_baselines_column_is_read_as_its_name_says(clinic):
    def survival(columns):
        effects, baseline = {"name": ["age"], "HR": ["1.5 (1-2.25)"]}, {"Years": [5], **columns}
        summary = from_tables(effects, baseline, target=clinic, baseline_at="zero")
        return np.exp(-summary.effects.baseline.cumulative_hazard[-1])

    assert survival({"1 - survival": [0.3]}) == pytest.approx(0.7)
    assert survival({"Survival (%)": ["70%"]}) == pytest.approx(0.7)
    assert survival({"Survival (95% CI)": ["0.7 (0.6–0.8)"]}) == pytest.approx(0.7)
    for columns, message in [
        ({"Survival, men": [0.6], "Survival, women": [0.7]}, "several curves"),
        ({"Risk (%)": [0.3]}, "share or a percentage"),
        ({"Hazard rate": [0.1]}, "baseline_kind"),
    ]:
        with pytest.raises(InputError, match=message):
            survival(columns)
