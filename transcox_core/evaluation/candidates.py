"""The models that a comparison can hold."""

from collections.abc import Callable
from functools import partial

from transcox_core.models.base import Fitter
from transcox_core.models.cox import (
    CoxFitter,
    PooledCoxFitter,
    RecalibratedCoxFitter,
    SourceCoxFitter,
    StratifiedCoxFitter,
)
from transcox_core.models.learners.elastic_net import ElasticNetCoxFitter
from transcox_core.models.learners.forest import BaggedTreesFitter, RandomSurvivalForestFitter
from transcox_core.models.learners.no_covariates import NoCovariatesFitter
from transcox_core.models.learners.selection import SelectionCoxFitter
from transcox_core.models.learners.trees import SurvivalTreeFitter
from transcox_core.models.study import Study
from transcox_core.models.transcox import TransCoxFitter

# Refitting to more source rows than this in every resample takes too long to do unasked.
MOST_ROWS_TO_POOL = 20_000


def candidates(source: int = 0) -> dict[str, Callable[[], Fitter]]:
    """Each model's maker. Those that take a single source take the one at position `source`."""
    return {
        "transcox": TransCoxFitter,
        "target": partial(CoxFitter, strict=False),
        "source": partial(SourceCoxFitter, source),
        "recalibrated": partial(RecalibratedCoxFitter, source),
        "pooled": partial(PooledCoxFitter, strict=False),
        "stratified": partial(StratifiedCoxFitter, strict=False),
        "no_covariates": NoCovariatesFitter,
        "published": partial(TransCoxFitter, as_published=True),
        "lasso": ElasticNetCoxFitter,
        "ridge": partial(ElasticNetCoxFitter, l1_ratio=0),
        "elastic_net": partial(ElasticNetCoxFitter, l1_ratio=0.5),
        "adaptive_lasso": partial(ElasticNetCoxFitter, adaptive=True),
        "forward": partial(SelectionCoxFitter, "forward"),
        "backward": partial(SelectionCoxFitter, "backward"),
        "best_subset": partial(SelectionCoxFitter, "best_subset"),
        "tree": SurvivalTreeFitter,
        "bagging": BaggedTreesFitter,
        "forest": RandomSurvivalForestFitter,
    }


def default_models(study: Study) -> list[str]:
    """The quick ones."""
    few_rows = sum(map(len, study.source_cohorts)) <= MOST_ROWS_TO_POOL
    pooling = ["pooled", "stratified"] if few_rows else []
    return ["transcox", "target", "source", "recalibrated", *pooling, "no_covariates"]
