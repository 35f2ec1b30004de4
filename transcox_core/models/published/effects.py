"""A table of coefficients or hazard ratios, read into one effect for each row."""

import math
import re
from collections import Counter
from dataclasses import dataclass, replace
from statistics import NormalDist

import pandas as pd

from transcox_core.data.errors import InputError, Question, quoted
from transcox_core.data.limits import MAX_TERMS
from transcox_core.data.names import name_words, require_column
from transcox_core.data.spelling import cell_text
from transcox_core.models.published.notation import ESTIMATE_ROLES, column_role, numbers_in

ESTIMATES = ("coefficients", "hazard ratios")

_REFERENCE = re.compile(r"\b(ref|reference|referent|base|baseline)\b\.?", re.IGNORECASE)
_MARKED_AS_REFERENCE = re.compile(r"\((ref|reference|referent)\.?\)", re.IGNORECASE)
_STATA_BASE = re.compile(r"^(\d+)b\.")
_UNCERTAINTY = ("error", "robust error", "lower", "upper", "interval", "z")
_DASH = re.compile(r"[-–—]+")
_MODEL = re.compile(r"\b((un)?adjusted|crude|(uni|multi)varia\w+|model \w)\b")
_STEP = re.compile(r"\bper\b[^(),]*", re.IGNORECASE)


@dataclass(frozen=True)
class Effect:
    """One row. `name` is unique in its table; `text` and `heading` are the row's words and those above it."""

    name: str
    text: str
    heading: str = ""
    coefficient: float | None = None  # None for a reference level
    standard_error: float = math.nan


@dataclass(frozen=True)
class _Layout:
    """Column positions. `beside` gives, by role, the columns that belong to the estimate.

    `qualifiers` are the columns that say "per" what or "vs" what, and `step` is "per SD" in "HR per SD".
    """

    names: list[int]
    qualifiers: dict[str, int]
    step: str
    estimate: int
    ratios: bool
    beside: dict[str, int]
    z: float  # how many standard errors the table's intervals reach
    error_in_brackets: bool
    error_of_ratio: bool  # Stata's standard error is the hazard ratio's; others' is the coefficient's


def read_effects(
    table: pd.DataFrame, estimates: str | None = None, estimate_column: str | None = None
) -> list[Effect]:
    if len(table) > 3 * MAX_TERMS:
        raise InputError(f"The table of effects has {len(table):,} rows, and the limit is {MAX_TERMS} terms.")
    headers = [cell_text(header) for header in table.columns]
    rows = [[cell_text(cell) for cell in row] for row in table.itertuples(index=False)]
    layout = _find_layout(headers, rows, estimates, estimate_column)
    effects: list[Effect] = []
    heading, after_heading = "", False
    for row in rows:
        *above, text = [row[position] for position in layout.names]
        heading = next(filter(None, reversed(above)), heading)
        text = text or next(filter(None, reversed(above)), "")
        cell = row[layout.estimate]
        # A row with no number is a heading, or straight after one the reference level.
        blank = not cell or _DASH.fullmatch(cell)
        if blank and any(
            any(numbers_in(row[i])) for role, i in layout.beside.items() if role in _UNCERTAINTY
        ):
            raise InputError(
                f"The row {quoted([text])} has a standard error or an interval, but no estimate."
            )
        if blank and not (after_heading or _MARKED_AS_REFERENCE.search(text) or any(above)):
            heading, after_heading = text or heading, bool(text)
            continue
        if not text:
            raise InputError(f"The row with the estimate {quoted([cell])} has no name.")
        after_heading = False
        if not blank:
            text = _qualified(text, row, layout)
        words = _STATA_BASE.sub(r"\1 ", _MARKED_AS_REFERENCE.sub("", text)).strip()
        effect = Effect(text, words, "" if heading == text else heading)
        effects.append(effect if blank else _with_numbers(effect, row, layout))
    if all(effect.coefficient is None for effect in effects):
        raise InputError(f"The column {quoted([headers[layout.estimate]])} holds no estimates.")
    return _with_unique_names(effects)


def _qualified(text: str, row: list[str], layout: _Layout) -> str:
    """The row's name with all that changes its meaning, as in "Age per 10 years" or "Hormone vs Yes"."""
    for word, position in layout.qualifiers.items():
        if row[position] and not _DASH.fullmatch(row[position]):
            text += f" {word} {row[position].removeprefix(f'{word} ')}"
    return f"{text} {layout.step}".strip()


def _find_layout(
    headers: list[str], rows: list[list[str]], estimates: str | None, column: str | None
) -> _Layout:
    roles = [column_role(header) for header in headers]
    if column is None:
        chosen = _find_estimate(headers, roles, rows)
    else:
        chosen = headers.index(str(require_column(headers, column, "the table of effects")))
    role = roles[chosen]
    # With several models, each one's columns follow its estimate.
    rivals = [i for i in range(len(roles)) if roles[i] == role and i != chosen]
    end = min([i for i in rivals if i > chosen], default=len(roles))
    beside = {roles[i]: i for i in reversed(range(chosen + 1 if rivals else 0, end))}
    if (
        "interval" in beside
        and "upper" not in beside
        and roles[beside["interval"] + 1 :][:1] in (["interval"], ["unnamed"])
    ):
        beside |= {"lower": beside["interval"], "upper": beside["interval"] + 1}
    could_name = [i for i in range(len(roles)) if i != chosen and roles[i] not in _UNCERTAINTY]
    words = [i for i in could_name if _holds_names([row[i] for row in rows])]
    if not words:
        raise InputError("The table of effects needs a column with the covariates' names.")
    between = range(words[0] + 1, chosen)
    levels = [i for i in between if roles[i] == "level" or (roles[i] == "unnamed" and i in words)]
    qualifiers = {roles[i]: i for i in between if roles[i] in ("per", "vs")}
    step = "".join(_STEP.findall(headers[chosen])[:1])
    stated = " ".join(
        headers[i] for i in (chosen, beside.get("interval", chosen), beside.get("lower", chosen))
    )
    confidence = re.search(r"(?<!\d)([89]\d) ?%|\.([89]\d)\b", stated)
    level = int(confidence[1] or confidence[2]) / 100 if confidence else 0.95
    ratios = _holds_ratios(headers[chosen], role, [row[chosen] for row in rows], estimates)
    in_brackets = not ratios and re.search(
        r"[(±] ?(se|s\.e|standard error)\b", headers[chosen], re.IGNORECASE
    )
    z = NormalDist().inv_cdf(0.5 + level / 2)
    is_stata = name_words(headers[chosen]) == "haz ratio"
    return _Layout(
        [words[0], *levels[:1]], qualifiers, step, chosen, ratios, beside, z, bool(in_brackets), is_stata
    )


def _holds_names(cells: list[str]) -> bool:
    return any(re.search(r"[^\W\d_]{2}|^[^\W\d_]", cell) for cell in cells)


def _find_estimate(headers: list[str], roles: list[str], rows: list[list[str]]) -> int:
    chosen = next((roles.index(role) for role in ESTIMATE_ROLES if role in roles), None)
    if chosen is None:
        problem = f"None of the columns {quoted(headers)} is named as hazard ratios or coefficients."
        raise Question(f"{problem} Which holds them?", "estimate_column")

    def is_another_model(i: int) -> bool:
        if roles[i] == "ratio" and roles[chosen] == "coefficient":
            return not all(_is_logarithm(row[chosen], row[i]) for row in rows)
        if i > chosen and roles[i] in ("unnamed", "interval"):
            return any(len(numbers_in(row[i])) > (2 if roles[i] == "interval" else 1) for row in rows)
        named = _MODEL.search(name_words(headers[i]))
        return not roles[i] and named is not None and named[0] not in name_words(headers[chosen]).split()

    models = [header for i, header in enumerate(headers) if roles[i] == roles[chosen] or is_another_model(i)]
    if len(models) > 1:
        problem = f"The table holds several models: {quoted(models)}. Which column is the multivariable one?"
        raise Question(problem, "estimate_column", models[-1])
    return chosen


def _is_logarithm(coefficient: str, ratio: str) -> bool:
    """Whether two cells agree as far as rounding to two decimals allows. An empty one agrees with any."""
    pairs = zip(numbers_in(coefficient)[:1], numbers_in(ratio)[:1], strict=False)
    return all(math.isclose(math.exp(min(b, 700)), hr, rel_tol=0.006, abs_tol=0.011) for b, hr in pairs)


def _holds_ratios(header: str, role: str, cells: list[str], estimates: str | None) -> bool:
    if estimates is not None:
        if estimates not in ESTIMATES:
            raise InputError(f"estimates must be one of {quoted(ESTIMATES)}.")
        return estimates == "hazard ratios"
    if role in ("coefficient", "ratio"):
        return role == "ratio"
    if any(number <= 0 for cell in cells for number in numbers_in(cell)[:1]):
        return False
    problem = "Are the table's estimates hazard ratios, or coefficients (their logarithms)?"
    raise Question(problem, "estimates", "hazard ratios", header)


def _with_numbers(effect: Effect, row: list[str], layout: _Layout) -> Effect:
    cell = row[layout.estimate]
    if _REFERENCE.search(cell) and numbers_in(cell) in ([], [float(layout.ratios)]):
        return effect
    estimate, *rest = numbers_in(cell) or [math.nan]
    expected = (0, 1, 2) if layout.error_in_brackets else (0, 2)
    if not abs(estimate) < 1e30 or len(rest) not in expected or (layout.ratios and estimate <= 0):
        kind = "a hazard ratio such as 1.33 (1.15–1.54)" if layout.ratios else "a coefficient"
        raise InputError(f"For {quoted([effect.name])}, {quoted([cell])} is not {kind}.")
    coefficient = math.log(estimate) if layout.ratios else estimate
    beside = {role: numbers_in(row[position]) for role, position in layout.beside.items()}
    error = rest[0] if len(rest) == 1 else _standard_error(effect.name, coefficient, rest, beside, layout)
    if (
        any(abs(coefficient) > (2 * abs(z) + 2) * error > 0 for z in beside.get("z", []))
        and not layout.ratios
    ):
        raise Question(
            f"For {quoted([effect.name])}, {quoted([cell])} is too large a coefficient for its error and z. "
            "Are the table's estimates hazard ratios?",
            "estimates",
            "hazard ratios",
        )
    if coefficient == 0 and not error > 0 and not rest:
        return effect  # A bare 1 marks a reference level.
    return replace(
        effect, coefficient=coefficient, standard_error=error if 1e-30 < error < 1e30 else math.nan
    )


def _standard_error(
    name: str, coefficient: float, interval: list[float], beside: dict[str, list[float]], layout: _Layout
) -> float:
    errors = beside.get("robust error") or beside.get("error")
    # Beside a hazard ratio, a standard error's scale is less sure than an interval's, so it comes last.
    if errors and not layout.ratios:
        return errors[0]
    interval = interval or [*beside.get("lower", []), *beside.get("upper", [])] or beside.get("interval", [])
    if len(interval) == 2:
        as_ratios = [math.log(end) for end in interval] if min(interval) > 0 else None
        for ends in [as_ratios] if layout.ratios else [interval, as_ratios]:
            if ends and ends[0] - 1e-9 <= coefficient <= ends[1] + 1e-9:
                return (ends[1] - ends[0]) / (2 * layout.z)
        raise InputError(
            f"For {quoted([name])}, the interval {interval[0]:g} to {interval[1]:g} does not fit its value."
        )
    if any(beside.get("z", [])):
        return abs(coefficient / beside["z"][0])
    if not errors:
        return math.nan
    return errors[0] / math.exp(coefficient) if layout.error_of_ratio else errors[0]


def _with_unique_names(effects: list[Effect]) -> list[Effect]:
    """A row such as "Yes" or "20–50" is known by its heading too."""
    uses = Counter(effect.name for effect in effects)
    named, seen = [], Counter[str]()
    for effect in effects:
        needs_heading = effect.heading and (
            uses[effect.name] > 1 or not re.search(r"[^\W\d_]{4}", effect.name)
        )
        name = f"{effect.heading}: {effect.name}" if needs_heading else effect.name
        seen[name] += 1
        named.append(replace(effect, name=name if seen[name] == 1 else f"{name} ({seen[name]})"))
    return named
