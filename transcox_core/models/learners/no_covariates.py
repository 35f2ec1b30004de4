"""The model to beat: one curve for everyone."""

import numpy as np

from transcox_core.models.base import Fitter
from transcox_core.models.exit_times import time_at_risk
from transcox_core.models.study import Study
from transcox_core.numerics.arrays import Floats
from transcox_core.numerics.curves import kaplan_meier


class NoCovariatesFitter(Fitter):
    """The target's Kaplan–Meier curve."""

    def _fit(self, study: Study) -> None:
        self.curve_ = kaplan_meier(time_at_risk(study.target), study.target.event)

    def survival(self, x: Floats, times: Floats) -> Floats:
        return np.repeat(self.curve_.at(times)[:, None], len(x), axis=1)
