import numpy as np
import pandas as pd

from transcox_core import prepare_study
from transcox_core.data.examples import breast_cancer_example


def test_the_example_is_the_reference_pair_in_words(target, source):
    """tests/data holds the same cohorts, lined up independently."""
    example = breast_cancer_example()
    assert (len(example.target), len(example.validation)) == (200, 486)
    trial = pd.concat([example.target, example.validation], ignore_index=True)
    study = prepare_study(trial, source=example.source, warn=False, **example.options)
    for cohort, expected in ((study.target, target), (study.source_cohorts[0], source)):
        values = cohort.values
        found = [cohort.time, cohort.event, values["Age"]]
        found += [values["Tumour size"] == "20–50", values["Tumour size"] == ">50", values["Grade"] == "3"]
        found += [values["Positive nodes"], values["Hormone therapy"] == "Yes"]
        assert sorted(np.column_stack(found).tolist()) == sorted(expected.to_numpy().tolist())
