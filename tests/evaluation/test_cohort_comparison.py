"""Expected values: R 4.2 with wilcox.test, chisq.test, quantile and survival::survdiff at their defaults, on
tests/data. Standardised differences are Yang and Dalton's formulas, typed into R."""

from dataclasses import replace

import numpy as np
import pytest

from transcox_core.data.cohort import Cohort
from transcox_core.data.encoding import Covariate, Encoding
from transcox_core.evaluation.cohort_comparison import compare_cohorts
from transcox_core.reporting.cohort_comparison import (
    characteristics_table,
    cohort_curves,
    comparison_sentence,
)

SIZES = ("small", "medium", "large")
ENCODING = Encoding(
    (
        Covariate("age", "Age", "years"),
        Covariate("size", levels=SIZES),
        Covariate("nodes"),
        Covariate("hormone"),
    )
)


def cohort(table):
    x = table[["age", "size_20_50", "size_over_50", "nodes", "hormone"]]
    return Cohort.from_arrays(table["time"], table["event"], x, ENCODING, time_unit="days")


def numbers(values):
    ones = np.ones(len(values))
    return Cohort.from_arrays(ones.cumsum(), ones, np.array(values)[:, None], Encoding.numeric(["x"]))


@pytest.fixture
def comparison(target, source):
    return compare_cohorts(cohort(target), cohort(source))


def test_tests_and_differences_equal_r(comparison):
    rows = comparison.characteristics
    assert [row.test for row in rows] == ["Wilcoxon", "χ²", "Wilcoxon", "χ²"]
    expected_p = [2.85963685725e-06, 1.21727932308e-12, 0.0282120354278, 7.19584343312e-12]
    np.testing.assert_allclose([row.p for row in rows], expected_p, rtol=1e-6)
    expected_differences = [-0.250923290739, 0.355459335261, -0.0426512191934, 0.311073988517]
    np.testing.assert_allclose([row.difference for row in rows], expected_differences, rtol=1e-6)
    assert comparison.log_rank_z**2 == pytest.approx(5.83637722062)
    assert comparison.log_rank_p == pytest.approx(0.015698116533)


def test_small_samples_get_the_exact_wilcoxon_test():
    first, second = [1.1, 2.5, 3.2, 7, 9, 11, 13, 15, 17], [2, 4, 5, 6, 8, 18, 19, 20, 21, 22]
    (row,) = compare_cohorts(numbers(first), numbers(second)).characteristics
    assert row.p == pytest.approx(0.277511961722)


def test_table_and_sentence(comparison):
    table = characteristics_table(comparison).set_index("Characteristic")
    assert table.loc["Age (years), median (quartiles)", "Your cohort"] == "53 (46 to 61)"
    assert list(table.loc["size: large", ["Your cohort", "Source"]]) == ["53 (8%)", "262 (17%)"]
    # R: 299 events in the target, where 336.5 were expected.
    assert comparison_sentence(comparison) == (
        "The cohorts differ most in 'size', 'hormone' and 'Age'. "
        "Your cohort has a lower rate of the event (log-rank p = 0.016)."
    )


def test_a_covariate_that_the_source_lacks_is_not_tested(target, source):
    source[["size_20_50", "size_over_50", "nodes"]] = np.nan
    table = characteristics_table(compare_cohorts(cohort(target), cohort(source)))
    lacking = table[table["Characteristic"].str.match("size|nodes")]
    assert list(lacking["Source"]) == ["Not recorded"] * 4
    assert not lacking["Test"].any()


def test_constant_and_disjoint_covariates():
    (same,) = compare_cohorts(numbers([5] * 9), numbers([5] * 9)).characteristics
    (apart,) = compare_cohorts(numbers([0] * 20), numbers([1] * 20)).characteristics
    assert (same.difference, apart.difference) == (0, -np.inf)


def test_curves_show_incidence_where_other_deaths_compete():
    # By hand: of four patients, the second dies of another cause, so the event's incidence ends at 3/4.
    event = np.array([True, False, True, True])
    both = replace(numbers([1, 2, 3, 4]), event=event, competing=~event)
    assert cohort_curves(compare_cohorts(both, both)).data[0].y[-1] == pytest.approx(0.75)
