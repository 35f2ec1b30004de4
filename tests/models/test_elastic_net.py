"""Against glmnet 4.1.6 on the textbook's training patients; learners_reference.R prints the values."""

import numpy as np
import pytest

from transcox_core import CoxFitter, ElasticNetCoxFitter, InputError
from transcox_core.evaluation.textbook import PENALTY, textbook_split
from transcox_core.models.folds import tuning_folds

STUDY = textbook_split()[0]
WEIGHTS = {"meno": 0, "nodes": 4}


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({}, [0.45518, -0.37155, 0, 0.003459, 0.20174, 0.040169, -0.002910, 0]),
        ({"l1_ratio": 0.5}, [0.53294, -0.41430, 0.02385, 0.004855, 0.21859, 0.040640, -0.003155, 0.000231]),
        ({"l1_ratio": 0}, [0.63543, -0.46543, 0.09648, 0.006214, 0.23423, 0.040818, -0.003360, 0.000432]),
        (
            {"l1_ratio": 0.5, "penalty_weights": WEIGHTS},
            [0.59020, -0.44546, 0.10144, 0.006773, 0.21286, 0.033100, -0.003307, 0.000295],
        ),
        ({"adaptive": True, "penalty": 0.004}, [0.47602, -0.40610, 0, 0, 0.12224, 0.043225, -0.003799, 0]),
    ],
)
def test_coefficients_and_exact_zeros_match_glmnet(options, expected):
    params = ElasticNetCoxFitter(**{"penalty": PENALTY} | options).fit_study(STUDY).params_.to_numpy()
    assert params == pytest.approx(expected, abs=1e-3)
    assert list(params == 0) == [value == 0 for value in expected]


def test_the_path_starts_where_glmnets_does_and_each_row_is_the_fit_at_its_penalty():
    path = ElasticNetCoxFitter().fit_study(STUDY).path_
    assert path.index[0] == pytest.approx(0.1589592, rel=1e-3)
    assert not path.iloc[0].any()
    assert path.iloc[1].any()
    single = ElasticNetCoxFitter(path.index[20]).fit_study(STUDY).params_
    assert path.iloc[20].to_numpy() == pytest.approx(single.to_numpy(), abs=1e-5)


def test_cross_validated_deviance_matches_r_on_the_same_folds():
    model, penalties = ElasticNetCoxFitter(PENALTY).fit_study(STUDY), np.array([0.1, 0.05, 0.02, 0.005])
    folds = [np.arange(1, 401) % 5 == fold for fold in range(5)]
    deviance = model.problem_.deviance(lambda sample: model.solve_path(sample, penalties, 1e-9), folds)[
        "deviance"
    ]
    assert list(deviance - deviance[0]) == pytest.approx([0, -0.1601683, -0.2082647, -0.2067977], abs=1e-3)


def test_the_quick_path_gives_the_exact_paths_deviance_and_chooses_near_the_textbook():
    model = ElasticNetCoxFitter().fit_study(STUDY)
    exact = model.problem_.deviance(
        lambda sample: model.solve_path(sample, model.penalties_, 1e-10), tuning_folds(STUDY.target, 10, 0)
    )
    assert model.cross_validation_["deviance"].to_numpy() == pytest.approx(
        exact["deviance"].to_numpy(), abs=3e-3
    )
    assert np.log(model.penalty_) == pytest.approx(np.log(PENALTY), abs=0.5)


def test_no_penalty_predicts_as_cox(target):
    fits = (model.fit(target, "time", "event") for model in (ElasticNetCoxFitter(0), CoxFitter()))
    lasso, cox = (fit.predict_survival_function(target.head(), [365, 1825]).to_numpy() for fit in fits)
    assert lasso == pytest.approx(cox, abs=1e-6)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"penalty": -1}, "penalty must be"),
        ({"l1_ratio": 2}, "from 0 to 1"),
        ({"folds": 1}, "folds must be"),
        ({"penalty_weights": {"weight": 1}}, "names 'weight'"),
        ({"penalty_weights": {"size": np.nan}}, "weight of 'size'"),
    ],
)
def test_bad_settings_are_named(options, message):
    with pytest.raises(InputError, match=message):
        ElasticNetCoxFitter(**options).fit_study(STUDY)
