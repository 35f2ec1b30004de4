"""Named pairs of target and source: the paper's settings, and harder ones."""

from dataclasses import dataclass, replace

import numpy as np

from transcox_core.models.study import Study
from transcox_core.models.summary import summarize_cohort
from transcox_core.simulation.populations import PAPER_COEFFICIENTS, Population, Surge

TARGET = Population()
SOURCE = Population(patients=6400, x3="beta")


@dataclass(frozen=True)
class Scenario:
    target: Population = TARGET
    sources: tuple[Population, ...] = (SOURCE,)
    horizons: tuple[float, ...] = (0.6, 1.2)

    def draw(self, seed: int | tuple[int, ...]) -> Study:
        random = np.random.default_rng(seed)
        target = self.target.draw(random, "Synthetic target")
        rows = tuple(
            source.draw(random, f"Synthetic source {n or ''}".strip())
            for n, source in enumerate(self.sources)
        )
        return Study(target, tuple(map(summarize_cohort, rows)), rows)

    def with_target(self, **changes: object) -> "Scenario":
        return replace(self, target=replace(self.target, **changes))  # type: ignore[arg-type]

    def with_source(self, **changes: object) -> "Scenario":
        return replace(self, sources=(replace(self.sources[0], **changes),))  # type: ignore[arg-type]


def _times(factor: float, coefficients: tuple[float, ...] = PAPER_COEFFICIENTS) -> tuple[float, ...]:
    return tuple(factor * value for value in coefficients)


def _nudged(size: float, coefficients: tuple[float, ...] = PAPER_COEFFICIENTS) -> tuple[float, ...]:
    """Each effect moved by `size` per standard deviation of its covariate, up and down in turn."""
    return tuple(
        value + (-1) ** n * size / (0.5 if n == 1 else 12**-0.5) for n, value in enumerate(coefficients)
    )


SAME = Scenario()
_OTHER_X2 = (-0.5, 0.2, 0.2, 0.1, 0.1)
_BOTH = SAME.with_source(coefficients=_OTHER_X2, level=1 / 2.25)

# The authors' results come from a source baseline of t² / 2.25, though their text says 1.5 t².
PAPER = {
    "Setting 1: the same model": SAME,
    "Setting 2: one effect differs": SAME.with_source(coefficients=_OTHER_X2),
    "Setting 3: the baseline differs": SAME.with_source(level=1 / 2.25),
    "Setting 4: both differ": _BOTH,
}
PAPER_VARIANTS = {
    "Setting 3 as its text has it (1.5 t²)": SAME.with_source(level=1.5),
    "Setting 4 as its text has it (1.5 t²)": _BOTH.with_source(level=1.5),
    **{
        f"{name.split(':')[0]} with a shifted normal X3": scenario.with_target(x3="normal").with_source(
            x3="shifted normal"
        )
        for name, scenario in PAPER.items()
    },
}

_MISLEADING = replace(SOURCE, coefficients=_times(-1), level=0.3, shape=1.0)
_FIFTY = (*PAPER_COEFFICIENTS, *(0.3, -0.3) * 5, *(0.0,) * 35)
_FIFTY_SAME = SAME.with_target(coefficients=_FIFTY).with_source(coefficients=_FIFTY)
_A_LITTLE = SAME.with_source(coefficients=_nudged(0.07), level=1.15, shape=1.85)

HARDER = {
    "Reversed effects": SAME.with_source(coefficients=_times(-1)),
    "Weakened effects": SAME.with_source(coefficients=_times(0.4)),
    "Inflated effects": SAME.with_source(coefficients=_times(2)),
    "Everything a little different": _A_LITTLE,
    "Everything moderately different": SAME.with_source(coefficients=_nudged(0.13), level=1.3, shape=1.7),
    "Misleading in every way": replace(SAME, sources=(_MISLEADING,)),
    "Crossing baselines": SAME.with_source(shape=1.0),
    "A burst of early deaths": SAME.with_target(surge=Surge(0.0, 0.1, 0.2)),
    "A later bump": SAME.with_target(surge=Surge(0.8, 1.0, 0.5)),
    "A sharp bump that ends at a horizon": SAME.with_target(surge=Surge(1.1, 1.2, 1.5)),
    "Heavy censoring": _BOTH.with_target(level=0.25, censoring_end=2.0),
    "A source with shorter follow-up": _BOTH.with_source(follow_up=0.7),
    "A target of 50": _BOTH.with_target(patients=50),
    "A target of 50, misleading source": replace(SAME, sources=(_MISLEADING,)).with_target(patients=50),
    "A target of 2,000": _BOTH.with_target(patients=2000),
    "A target of 2,000, everything a little different": _A_LITTLE.with_target(patients=2000),
    "50 covariates, the same": _FIFTY_SAME,
    "50 covariates, all different": _FIFTY_SAME.with_source(coefficients=_nudged(0.1, _FIFTY)),
    "A source of 150": SAME.with_source(patients=150, x3="uniform"),
    "A good source and a larger, misleading one": replace(
        SAME, sources=(SOURCE, replace(_MISLEADING, patients=20_000))
    ),
    "A good source and a larger one with halved effects": replace(
        SAME, sources=(SOURCE, replace(SOURCE, patients=20_000, coefficients=_times(0.5)))
    ),
    "Times in whole years": replace(
        SAME.with_target(level=0.06, shape=1.5, censoring_end=15, whole_units=1).with_source(
            level=0.04, shape=1.5, censoring_end=15, whole_units=1
        ),
        horizons=(1, 3, 5),
    ),
}
SCENARIOS = PAPER | PAPER_VARIANTS | HARDER
