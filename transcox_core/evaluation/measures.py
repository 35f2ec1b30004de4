"""The measures that a comparison offers, with what a reader needs to know about each."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from transcox_core.evaluation.accuracy import brier_score, integrated_brier_score, prediction_error
from transcox_core.evaluation.calibration import calibration_slope, observed_over_expected
from transcox_core.evaluation.discrimination import auc, harrell_c, uno_c
from transcox_core.evaluation.outcomes import Measurement, Outcomes
from transcox_core.numerics.arrays import Floats


@dataclass(frozen=True)
class Measure:
    label: str
    meaning: str
    compute: Callable[..., Measurement]
    bounds: tuple[float, float] = (0.0, 1.0)
    landmark: float | None = None  # chance or perfection, worth a line on a chart
    of_pairs: bool = False
    integrates: bool = False

    def __call__(self, outcomes: Outcomes, risks: np.ndarray, times: Floats) -> Measurement:
        """The measure at the last of `times`, given risks at each of them."""
        if self.integrates:
            return self.compute(outcomes, risks, times)
        return self.compute(outcomes, risks[-1].astype(float), times[-1])


_RANKING = "0.5 is chance and 1 is perfect. It ignores whether the risks are the right size."
MEASURES = {
    "integrated_brier": Measure(
        "Integrated Brier score",
        "The squared error of the predicted risks, averaged over all times up to the horizon. Lower is "
        "better.",
        integrated_brier_score,
        integrates=True,
    ),
    "brier": Measure(
        "Brier score",
        "The squared error of the risk predicted for the horizon. Lower is better.",
        brier_score,
    ),
    "harrell_c": Measure(
        "Harrell's C",
        f"How often, of two patients, the one with the earlier event was given more risk. {_RANKING}",
        harrell_c,
        landmark=0.5,
        of_pairs=True,
    ),
    "uno_c": Measure(
        "Uno's C", f"Harrell's C, corrected for censoring. {_RANKING}", uno_c, landmark=0.5, of_pairs=True
    ),
    "auc": Measure(
        "Time-dependent AUC",
        f"How often a patient with the event by the horizon was given more risk than one without. {_RANKING}",
        auc,
        landmark=0.5,
        of_pairs=True,
    ),
    "prediction_error": Measure(
        "Personalised prediction error",
        "The Trans-Cox paper's measure: the mean distance between the risk and what happened. Lower is "
        "better, but it rewards overconfident models, so the verdict does not use it.",
        prediction_error,
    ),
    "observed_over_expected": Measure(
        "Observed over expected",
        "Observed risk divided by mean predicted risk. 1 is right; above 1, the model predicts too few "
        "events.",
        observed_over_expected,
        bounds=(0.0, np.inf),
        landmark=1.0,
    ),
    "calibration_slope": Measure(
        "Calibration slope",
        "1 is right. Below 1, high risks are too high and low risks too low; above 1, they are too alike.",
        calibration_slope,
        bounds=(-np.inf, np.inf),
        landmark=1.0,
    ),
}
