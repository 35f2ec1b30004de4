"""One patient's outlook. Every estimate comes with its 95% interval, and none reaches past follow-up."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from transcox_core.data.encoding import Patients, as_table
from transcox_core.data.errors import InputError, quoted
from transcox_core.data.names import find_column
from transcox_core.models.base import Fitter, checked_times
from transcox_core.models.bedside.causes import Estimate, relative_hazards
from transcox_core.models.risk_model import span
from transcox_core.numerics.arrays import Floats
from transcox_core.numerics.hazards import HazardModel
from transcox_core.numerics.incidence import Incidence, mean_gradient, risk_bounds

if TYPE_CHECKING:
    from transcox_core.models.transcox import TransCoxFitter

Cause = Literal["event", "competing", "either"]
# A quantity under one model for each cause: its values and, if asked for, their gradients, cause by cause.
Quantity = Callable[[Sequence[HazardModel], bool], list[Floats]]

CURVE_POINTS = 101
# `Incidence` gives its first model's event, so the competing cause takes the models in reverse.
ORDERS = {"event": [1], "competing": [-1], "either": [1, -1]}


class Prognosis:
    """`values` are the patient's raw covariates, with None for one that is unknown.

    Risks are averaged over `x`, the likely encoded rows, by `weights`. `unknown` names the covariates
    that were filled in, and `cautions` says where the patient is unlike the cohorts.
    """

    def __init__(self, model: TransCoxFitter, patient: Patients) -> None:
        case_mix, table, encoding = model.setting_.case_mix, as_table(patient), model.encoding_
        if len(table) != 1:
            raise InputError("A prognosis is for one patient. For many, use score_patients.")
        columns = {name: find_column(table.columns, name) for name in encoding.names}
        if absent := [name for name, column in columns.items() if column is None]:
            raise InputError(f"The patient has no value for {quoted(absent)}. Give None where it is unknown.")
        x, problems, cautions = case_mix.check(table, allow_missing=True)
        if problems:
            raise InputError(f"For this patient, {'; '.join(problems[0])}.")
        self.model, self.cautions = model, cautions.get(0, [])
        self.unknown = [name for name, terms in encoding.slices.items() if np.isnan(x[0, terms]).any()]
        self.values = {n: None if n in self.unknown else table[c].iloc[0] for n, c in columns.items()}
        self.x, self.weights = case_mix.completions(x[0])
        self._given = x[0]

    def changed(self, changes: Mapping[str, Any]) -> Prognosis:
        """The same patient with other values. What is unknown stays as likely as it was, if it still can."""
        if strangers := [name for name in changes if name not in self.values]:
            raise InputError(f"{quoted(strangers)} is not a covariate of this model.")
        other = Prognosis(self.model, self.values | dict(changes))
        x = np.where(np.isnan(other._given), self.x, other._given)
        if other.unknown == self.unknown and self.model.setting_.case_mix.allows(x):
            other.x, other.weights = x, self.weights
        return other

    def risk(self, times: ArrayLike, cause: Cause = "event", after: float = 0.0) -> Estimate:
        """The chance of that cause by each time, for a patient who is still free of both at `after`."""
        horizons, start = self._checked(times), self._one_time(after)[0]
        if horizons.min() < start:
            raise InputError("The horizon must lie after the time that the patient has already come through.")
        if len(self.x) == 1 and cause == "event" and not start:
            return Estimate(*(part[:, 0] for part in self.model.causes_.risk_estimate(self.x, horizons)))
        return self._estimate(self._risk(horizons, cause, start), risk_bounds)

    def difference(self, other: Prognosis, times: ArrayLike) -> Estimate:
        """This patient's risk less the other's. The two share the model's errors, so most of them cancel."""
        if other.model is not self.model:
            raise InputError("A difference is between two patients of the same model.")
        own, theirs = (patient._risk(self._checked(times), "event") for patient in (self, other))

        def gap(models: Sequence[HazardModel], slopes: bool) -> list[Floats]:
            return [a - b for a, b in zip(own(models, slopes), theirs(models, slopes), strict=True)]

        return self._estimate(gap, _difference_bounds)

    def restricted_mean(self, horizon: float) -> Estimate:
        """The expected time free of the event, and of any competing death, up to the horizon."""
        middles = (np.arange(CURVE_POINTS) + 0.5) / CURVE_POINTS * self._one_time(horizon)
        risk = self._risk(middles, "either")
        lost = self._estimate(lambda *how: [part.mean(axis=0)[None] for part in risk(*how)], risk_bounds)
        return Estimate(*(part * horizon for part in lost.at(0).complement))

    def median(self) -> Estimate:
        """When half of such patients have had the event or a competing death; inf if after follow-up."""
        times = self.model.follow_up_ * np.linspace(0, 1, CURVE_POINTS) ** 2
        risk = self.risk(times, "either" if self.model.causes_.compete else "event")
        curves = np.maximum.accumulate([risk.value, risk.upper, risk.lower], axis=1)
        return Estimate(*np.array([np.interp(0.5, curve, times, right=np.inf) for curve in curves]))

    def risk_under(self, other_model: Fitter, times: ArrayLike) -> Floats:
        """The risk by another model of the same study, such as Cox on the target alone."""
        return other_model.risk(self.x, self._checked(times)) @ self.weights

    def risk_range(self, horizon: float) -> Floats:
        """The middle 90% of the risks that the unknown covariates could give."""
        risks = self.model.risk(self.x, self._one_time(horizon))[0]
        return np.quantile(risks, [0.05, 0.95], weights=self.weights, method="inverted_cdf")

    def _checked(self, times: ArrayLike) -> Floats:
        return checked_times(times, self.model.follow_up_, self.model.time_unit_)

    def _one_time(self, time: float) -> Floats:
        if len(checked := self._checked(time)) > 1:
            raise InputError("Give one time here, not several.")
        return checked

    def _risk(self, times: Floats, cause: Cause, start: float = 0.0) -> Quantity:
        if cause not in ORDERS:
            raise InputError(f"cause must be one of {quoted(ORDERS)}.")
        orders = ORDERS[cause]
        if not self.model.causes_.compete:
            if cause == "competing":
                raise InputError("This model has no competing deaths: the data marks none.")
            orders = [1]

        def risk(models: Sequence[HazardModel], slopes: bool) -> list[Floats]:
            scores, weights = relative_hazards(models, self.x), self._weights_at(models, start)
            parts: list[list[Floats]] = []
            for order in orders:
                incidence = Incidence(models[::order], times, start)
                if not slopes:
                    parts.append([incidence.risk(scores[::order]) @ weights])
                    continue
                risks, by_cause = incidence.slopes(scores[::order])
                pairs = zip(models, by_cause[::order], strict=True)
                gradients = [mean_gradient(model, self.x, weights, own) for model, own in pairs]
                parts.append([risks @ weights, *gradients])
            total, *gradients = (np.sum(part, axis=0) for part in zip(*parts, strict=True))
            return [total.clip(0, 1), *gradients]

        return risk

    def _weights_at(self, models: Sequence[HazardModel], start: float) -> Floats:
        """Coming through some years makes the favourable values of an unknown covariate likelier."""
        hazard = np.sum([model.cumulative_hazard(self.x, np.array([start]))[0] for model in models], axis=0)
        weights = self.weights * np.exp(hazard.min() - hazard) if start else self.weights
        return weights / weights.sum()

    def _estimate(
        self, quantity: Quantity, bounds: Callable[[Floats, Floats], tuple[Floats, Floats]]
    ) -> Estimate:
        causes, intervals = self.model.causes_, []
        value = quantity(causes.estimates, False)[0]
        for way in causes.uncertainties:
            centre, *gradients = quantity([each.model for each in way], True)
            variances = [
                each.z**2 * np.sum(gradient @ each.covariance * gradient, axis=1)
                for each, gradient in zip(way, gradients, strict=True)
            ]
            intervals.append(bounds(centre, np.sqrt(np.sum(variances, axis=0).clip(0))))
        return Estimate(value, *span(value, intervals))


def _difference_bounds(difference: Floats, reach: Floats) -> tuple[Floats, Floats]:
    """On the scale of tanh⁻¹, so as to stay in −1 to 1."""
    difference = difference.clip(-1 + 1e-12, 1 - 1e-12)
    centre, reach = np.arctanh(difference), reach / (1 - difference**2)
    return np.tanh(centre - reach), np.tanh(centre + reach)
