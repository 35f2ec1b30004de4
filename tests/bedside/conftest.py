import numpy as np
import pandas as pd
import pytest

from transcox_core import TransCoxFitter
from transcox_core.data.examples import breast_cancer_example


@pytest.fixture(scope="session")
def example():
    return breast_cancer_example()


@pytest.fixture(scope="session")
def model(example):
    return TransCoxFitter().fit(example.target, source=example.source, warn=False, **example.options)


@pytest.fixture
def patient():
    return {
        "Age": 60,
        "Postmenopausal": "Yes",
        "Tumour size": ">50",
        "Grade": "3",
        "Positive nodes": 4,
        "Progesterone receptor": 20,
        "Oestrogen receptor": 100,
        "Hormone therapy": "No",
    }


@pytest.fixture(scope="session")
def two_causes():
    """Makes a cohort in years whose hazards are level: 0.05 e^(0.7 stage) for the disease, and
    0.04 e^(0.08 (age − 65)) for other deaths."""

    def draw(patients, seed):
        random = np.random.default_rng(seed)
        age, stage = random.normal(65, 10, patients), random.integers(0, 2, patients)
        rates = [0.05 * np.exp(0.7 * stage), 0.04 * np.exp(0.08 * (age - 65))]
        times = np.array([*(random.exponential(1 / rate) for rate in rates), random.uniform(5, 25, patients)])
        status = np.array(["Died of disease", "Died of other causes", "Alive"])[times.argmin(axis=0)]
        return pd.DataFrame({"years": times.min(axis=0), "status": status, "age": age, "stage": stage})

    return draw


@pytest.fixture(scope="session")
def fit_two_causes(two_causes):
    def fit(fitter, target=None, **options):
        target = two_causes(600, 1) if target is None else target
        source = two_causes(3000, 2)
        return fitter.fit(
            target, "years", "status", source, event_value="Died of disease", warn=False, **options
        )

    return fit


@pytest.fixture(scope="session")
def competing_model(fit_two_causes):
    return fit_two_causes(TransCoxFitter())
