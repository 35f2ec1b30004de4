"""One cause's Trans-Cox fit on arrays, in whichever mode was asked for."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from transcox_core.models.alignment import Lender
from transcox_core.models.automatic import AutomaticFit
from transcox_core.models.penalized import DriftProblem, Problem, PublishedProblem, SingleFit
from transcox_core.models.risk_model import CauseModel
from transcox_core.models.standard_target import StandardTarget
from transcox_core.models.tuning import best_fit
from transcox_core.numerics.arrays import Flags, Floats
from transcox_core.numerics.hazards import Z_95, HazardModel


@dataclass(frozen=True, eq=False)
class Transfer:
    """Each part is worked out when it is first needed."""

    time: Floats
    event: Flags
    x: Floats
    lenders: Sequence[Lender]
    given: Mapping[str, float]  # penalties by name; none, outside the published mode, means automatic
    as_published: bool = False
    follow_bumps: bool = True  # refit on a finer grid where the baseline has a burst or a bump

    @property
    def is_automatic(self) -> bool:
        return not self.given and not self.as_published

    @cached_property
    def standard(self) -> StandardTarget:
        return StandardTarget(self.time, self.event, self.x, self.lenders)

    @cached_property
    def automatic(self) -> AutomaticFit:
        return AutomaticFit(self.standard, self.follow_bumps)

    @cached_property
    def problem(self) -> Problem:
        """A single fit borrows from one source: the one that suits the target best."""
        lender = self.lenders[
            0 if len(self.lenders) == 1 else int(self.automatic.differences.source_weights.argmax())
        ]
        if self.as_published:
            return PublishedProblem(self.time, self.event, self.x, lender)
        return DriftProblem(self.standard, lender)

    @cached_property
    def single(self) -> SingleFit:
        return best_fit(self.problem, self.given)

    @property
    def hazards(self) -> HazardModel:
        return self.automatic.hazards if self.is_automatic else self.single.hazards

    @property
    def source_coefficients(self) -> Floats:
        if self.is_automatic and len(self.lenders) > 1:
            return self.automatic.source.coefficients
        return (self.lenders[0] if self.is_automatic else self.problem.lender).effects.coefficients

    @cached_property
    def cause(self) -> CauseModel:
        if self.is_automatic:
            return CauseModel(self.hazards, self.automatic.uncertainties)
        # The bias of penalties chosen by hand is unknown, so the interval takes nothing from them.
        return CauseModel(self.hazards, (self.automatic.sceptical(Z_95),))
