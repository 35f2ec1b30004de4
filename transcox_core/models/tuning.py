"""Choosing the penalties of a single fit."""

from collections.abc import Iterable, Mapping
from itertools import product

from transcox_core.models.penalized import Penalties, Problem, PublishedProblem, SingleFit

MOST_SWEEPS = 3


def path(fit: SingleFit, name: str) -> list[SingleFit]:
    """The fits along one penalty's ladder, from its largest value down, with the others as in `fit`."""
    ladder = reversed(fit.problem.ladders[name])
    return _fits(fit.problem, (fit.penalties._replace(**{name: value}) for value in ladder))


def best_fit(problem: Problem, given: Mapping[str, float]) -> SingleFit:
    """The fit of lowest criterion among those with the `given` penalties. Ties go to more borrowing."""
    free = [name for name in Penalties._fields if name not in given]
    if not free:
        return problem.solve(Penalties(**given))
    ladders = {
        name: [given[name]] if name in given else problem.ladders[name][::-1] for name in Penalties._fields
    }
    if isinstance(problem, PublishedProblem):
        return _lowest(_fits(problem, map(Penalties._make, product(*ladders.values()))))
    # Three penalties make a full grid slow, so they are tuned in turn.
    best = problem.solve(
        Penalties(ladders["eta"][len(ladders["eta"]) // 2], ladders["xi"][0], ladders["drift"][0])
    )
    for _ in range(MOST_SWEEPS):
        before = best.penalties
        for name in sorted(free):
            best = _lowest(path(best, name))
        if best.penalties == before:
            break
    return problem.solve(best.penalties)


def _fits(problem: Problem, penalties: Iterable[Penalties]) -> list[SingleFit]:
    fits: list[SingleFit] = []
    for each in penalties:
        fits.append(problem.solve(each, fits[-1] if fits else None))
    return fits


def _lowest(fits: list[SingleFit]) -> SingleFit:
    lowest = min(fit.criterion for fit in fits)
    return next(fit for fit in fits if fit.criterion <= lowest + 1e-3)
