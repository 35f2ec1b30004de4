"""Trans-Cox: survival models for a small cohort that borrow from a large one."""

from transcox_core.data.errors import DataWarning, InputError, Question
from transcox_core.models.cox import (
    CoxFitter,
    PooledCoxFitter,
    RecalibratedCoxFitter,
    SourceCoxFitter,
    StratifiedCoxFitter,
)
from transcox_core.models.study import prepare_study, summarize
from transcox_core.models.summary import SourceSummary
from transcox_core.models.transcox import TransCoxFitter

__all__ = [
    "CoxFitter",
    "DataWarning",
    "InputError",
    "PooledCoxFitter",
    "Question",
    "RecalibratedCoxFitter",
    "SourceCoxFitter",
    "SourceSummary",
    "StratifiedCoxFitter",
    "TransCoxFitter",
    "prepare_study",
    "summarize",
]
