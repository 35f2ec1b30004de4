import pytest

from transcox_core.evaluation.textbook import textbook_lesson


def test_the_lesson_reproduces_the_textbook():
    lesson = textbook_lesson()
    printed = [0.455421368, -0.371809445, 0, 0.003448500, 0.201404194, 0.040170638, -0.002908887, 0]
    assert list(lesson.lasso.params_) == pytest.approx(printed, abs=1e-3)
    assert sorted(lesson.tree.summary.patients) == [9, 51, 109, 231]
    # riskRegression's Score of R's own three fits at 1, 3 and 5 years (tests/models/learners_reference.R).
    curves = lesson.comparison.over_time("brier").loc[[365.25, 1095.75, 1826.25]]
    assert list(curves["target"]) == pytest.approx([0.09243309, 0.2187239, 0.2268708], abs=1e-6)
    assert list(curves["lasso"]) == pytest.approx([0.09285691, 0.2134877, 0.2270011], abs=1e-4)
    assert list(curves["tree"]) == pytest.approx([0.0903032, 0.2127067, 0.2435374], abs=1e-6)
