import pytest

from transcox_core import TransCoxFitter
from transcox_core.reporting.bedside.nomogram import nomogram, points_table
from transcox_core.reporting.bedside.outcome_phrases import survival_title
from transcox_core.reporting.bedside.statements import answer, model_cautions
from transcox_core.reporting.bedside.wording import Wording


def fit(target, source, **options):
    return TransCoxFitter().fit(target, "time", "event", source, warn=False, **options)


@pytest.mark.parametrize(("hidden", "title"), [(False, "Alive"), (True, "Without death from the disease")])
def test_a_curve_says_alive_only_if_every_death_counts(target, source, hidden, title):
    model = fit(target, source, outcome_name="death", hides_other_deaths=hidden)
    assert survival_title(model.study_.target) == title


def test_an_overwhelming_risk_is_not_called_certain(target, source):
    model = fit(target, source)
    patient = model.prognosis(model.setting_.case_mix.typical | {"nodes": 900})
    assert answer(patient, Wording(model), 1825).detail.endswith(": >99% (>99% to >99%).")


def test_few_events_are_named_at_the_result(target, source):
    few = target[(target["event"] == 0) | (target["event"].cumsum() <= 3)]
    assert "only 3 of the local patients" in model_cautions(Wording(fit(few, source)), 365)[0]
    assert model_cautions(Wording(fit(target, source)), 365) == []


def test_the_points_table_follows_the_coefficients(target, source):
    model = fit(target, source, covariates=["nodes", "hormone"])
    points = points_table(nomogram(model.prognosis({"nodes": 3, "hormone": 0}), 1825))["Points"]
    nodes, hormone = model.params_[["nodes", "hormone"]]
    assert points["nodes"][["1", "51"]].tolist() == [0, 100]
    assert points["hormone"].to_dict() == {"No (0)": round(-100 * hormone / (50 * nodes)), "Yes (1)": 0}
