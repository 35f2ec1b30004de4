"""Trans-Cox: survival models for a small cohort that borrow from a large one."""

from transcox_core.data.errors import DataWarning, InputError, Question
from transcox_core.data.tables import read_table
from transcox_core.evaluation.validation import compare_models
from transcox_core.evaluation.verdict import judge
from transcox_core.models.cox import (
    CoxFitter,
    PooledCoxFitter,
    RecalibratedCoxFitter,
    SourceCoxFitter,
    StratifiedCoxFitter,
)
from transcox_core.models.learners.elastic_net import ElasticNetCoxFitter
from transcox_core.models.learners.forest import BaggedTreesFitter, RandomSurvivalForestFitter
from transcox_core.models.learners.selection import SelectionCoxFitter
from transcox_core.models.learners.trees import SurvivalTreeFitter
from transcox_core.models.study import prepare_study, summarize
from transcox_core.models.summary import SourceSummary
from transcox_core.models.transcox import TransCoxFitter

__all__ = [
    "BaggedTreesFitter",
    "CoxFitter",
    "DataWarning",
    "ElasticNetCoxFitter",
    "InputError",
    "PooledCoxFitter",
    "Question",
    "RandomSurvivalForestFitter",
    "RecalibratedCoxFitter",
    "SelectionCoxFitter",
    "SourceCoxFitter",
    "SourceSummary",
    "StratifiedCoxFitter",
    "SurvivalTreeFitter",
    "TransCoxFitter",
    "compare_models",
    "judge",
    "prepare_study",
    "read_table",
    "summarize",
]
