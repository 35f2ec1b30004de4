"""Against R's cox.zph, and coxph with Hmisc's spline (tests/models/learners_reference.R)."""

from unittest.mock import Mock

import numpy as np
import pandas as pd
import pytest

from transcox_core import prepare_study
from transcox_core.evaluation.assumptions import check_assumptions
from transcox_core.numerics.solver import NotConvergedError
from transcox_core.reporting.validation_text import linearity_statement, proportional_hazards_statement


@pytest.fixture
def gbsg(target):
    target.insert(
        3, "size", np.array(list("abcd"))[target.pop("size_20_50") + 2 * target.pop("size_over_50")]
    )
    return prepare_study(target, "time", "event").target


def test_statistics_match_r(gbsg):
    checks = check_assumptions(gbsg)
    assert list(checks.proportional.chi_squared) == pytest.approx(
        [9.879148, 0.2651096, 8.907483, 0.8363104, 0.1314223], rel=1e-5
    )
    assert list(checks.proportional.df) == [1, 2, 1, 1, 1]
    assert checks.overall_p == pytest.approx(0.003436, abs=2e-5)  # χ² = 19.47272 on 6
    assert dict(checks.linear.chi_squared) == pytest.approx({"age": 21.50573, "nodes": 25.09709}, rel=1e-5)


def test_failures_are_named_in_words(gbsg):
    checks = check_assumptions(gbsg)
    proportional = proportional_hazards_statement(checks, gbsg.encoding).sentences[0]
    assert "age (its hazard ratio rises) and grade_3 (its hazard ratio falls)" in proportional
    assert "age and nodes" in linearity_statement(checks, gbsg.encoding).sentences[0]


@pytest.mark.parametrize("record", [np.array, np.ceil])
def test_a_true_model_is_rarely_failed(record):
    rng, failures = np.random.default_rng(0), np.zeros(2)
    for _ in range(60):
        table = pd.DataFrame(rng.normal(size=(300, 3)), columns=list("abc"))
        time = rng.exponential(4 * np.exp(-0.7 * table.a))
        table = table.assign(time=record(time.clip(0, 6)), event=time < 6)
        checks = check_assumptions(prepare_study(table, "time", "event").target)
        failures += [checks.proportional.fails.any(), checks.linear.fails.any()]
    assert failures.max() <= 7


def test_a_level_without_events_does_not_stop_the_other_checks(target):
    rare = (target.event == 0) & (np.arange(len(target)) % 20 == 0)
    cohorts = (target.assign(rare=rare * 1), target[~rare])
    with_level, without = (
        check_assumptions(prepare_study(t, "time", "event", warn=False).target) for t in cohorts
    )
    assert dict(with_level.proportional.p) == pytest.approx(dict(without.proportional.p), abs=0.02)
    assert list(with_level.linear.index) == ["age", "nodes"]


def test_a_spline_that_cannot_be_fitted_is_left_untested(gbsg, monkeypatch):
    monkeypatch.setattr("transcox_core.evaluation.assumptions.fit_cox", Mock(side_effect=NotConvergedError))
    checks = check_assumptions(gbsg)
    assert checks.linear.empty
    assert not checks.proportional.empty
