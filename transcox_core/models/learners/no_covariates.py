"""The model to beat: one curve for everyone."""

from dataclasses import replace

import numpy as np

from transcox_core.data.cohort import Cohort
from transcox_core.models.base import Fitter
from transcox_core.models.exit_times import exit_times
from transcox_core.models.study import Study
from transcox_core.numerics.arrays import Floats
from transcox_core.numerics.curves import kaplan_meier


def time_at_risk(cohort: Cohort) -> Floats:
    """For the curve of the event alone: in coarse times, competing deaths leave as the censored do."""
    return exit_times(replace(cohort, competing=None))[0]


class NoCovariatesFitter(Fitter):
    """The target's Kaplan–Meier curve."""

    def _fit(self, study: Study) -> None:
        self.curve_ = kaplan_meier(time_at_risk(study.target), study.target.event)

    def survival(self, x: Floats, times: Floats) -> Floats:
        return np.repeat(self.curve_.at(times)[:, None], len(x), axis=1)
