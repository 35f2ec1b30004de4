from pathlib import Path

import pandas as pd
import pytest
from hypothesis import settings

DATA = Path(__file__).parent / "data"

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def data_folder():
    return DATA


@pytest.fixture
def target():
    """The 686 GBSG patients; time is in days."""
    return pd.read_csv(DATA / "target.csv")


@pytest.fixture
def source():
    """Rotterdam's 1,546 node-positive patients, with the same columns."""
    return pd.read_csv(DATA / "source.csv")
