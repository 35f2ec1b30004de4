"""The worked example of Lu Mao's Applied Survival Analysis, chapter 15, on the German Breast Cancer Study."""

from dataclasses import dataclass, replace
from math import exp

import pandas as pd

from transcox_core.data.cohort import Cohort, Outcome
from transcox_core.data.encoding import Covariate, Encoding
from transcox_core.data.examples import ASSETS
from transcox_core.evaluation.comparison import Comparison
from transcox_core.evaluation.validation import compare_models
from transcox_core.models.learners.elastic_net import ElasticNetCoxFitter
from transcox_core.models.learners.trees import SurvivalTreeFitter
from transcox_core.models.study import Study

# What the textbook's own random folds chose; any cp from 0.018 to 0.026 gives its tree.
PENALTY = exp(-3.886169)
CP = 0.02

_AGE = Covariate("age", "Age", "years")
_YOUNG = Covariate("age40", "Aged 40 or under")
_OTHERS = (
    Covariate("hormon", "Hormone therapy"),
    Covariate("meno", "Postmenopausal"),
    Covariate("size", "Tumour size", "mm"),
    Covariate("grade", "Grade"),
    Covariate("nodes", "Positive nodes"),
    Covariate("pgr", "Progesterone receptor", "fmol/mg"),
    Covariate("er", "Oestrogen receptor", "fmol/mg"),
)


@dataclass(frozen=True)
class Lesson:
    lasso: ElasticNetCoxFitter
    tree: SurvivalTreeFitter
    comparison: Comparison  # of those two and the full Cox model, on the test patients


def textbook_split(age_in_years: bool = False) -> tuple[Study, Cohort]:
    """The 400 training and 286 test patients. The Cox models see age as 40 or under; the tree, in years."""
    table = pd.read_csv(ASSETS / "gbsg.csv").eval("age40 = (age <= 40) * 1")
    encoding = Encoding((_AGE if age_in_years else _YOUNG, *_OTHERS))
    cohort = Cohort.from_arrays(
        table.rfstime, table.status, table[encoding.names], encoding, "GBSG", time_unit="days"
    )
    cohort = replace(cohort, outcome=Outcome("recurrence or death"))
    training = table.pid.isin(pd.read_csv(ASSETS / "textbook_training.csv").pid).to_numpy()
    return Study(cohort.subset(training)), cohort.subset(~training)


def textbook_lesson() -> Lesson:
    study, test = textbook_split()
    tree_study, tree_test = textbook_split(age_in_years=True)
    # A comparison leaves these fitted to all of the training patients.
    lasso, tree = ElasticNetCoxFitter(penalty=PENALTY), SurvivalTreeFitter(cp=CP, min_leaf=2)
    linear = compare_models(study, {"lasso": lambda: lasso}, validation=test)
    branched = compare_models(tree_study, {"tree": lambda: tree}, validation=tree_test)
    held_out = replace(linear.held_out, risks=branched.held_out.risks | linear.held_out.risks)
    return Lesson(lasso, tree, replace(linear, held_out=held_out))
