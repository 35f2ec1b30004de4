"""One page for the consultation."""

from collections.abc import Mapping

from transcox_core.models.bedside.prognosis import Prognosis
from transcox_core.reporting.bedside import statements, what_if
from transcox_core.reporting.bedside.figures import outlook_figure
from transcox_core.reporting.bedside.icon_array import icon_array
from transcox_core.reporting.bedside.wording import Wording, value_words
from transcox_core.reporting.documents.render import render
from transcox_core.reporting.documents.svg import figure_svg

LINES_ON_A_PAGE, FIXED_LINES, LINE_LENGTH = 50, 36, 100


def write_printout(
    patient: Prognosis, horizon: float | None = None, what_ifs: Mapping[str, Prognosis] | None = None
) -> str:
    """Self-contained HTML. `what_ifs` are other profiles by name, from `patient.changed`."""
    words, what_ifs = Wording(patient.model), what_ifs or {}
    horizon = words.usual_horizon if horizon is None else horizon
    answer = statements.answer(patient, words, horizon)
    cautions = statements.cautions(patient, words, horizon)
    cautions += what_if.what_if_cautions(patient, what_ifs, horizon)
    horizons = statements.horizon_table(patient, words, horizon, {})
    inputs = [
        (each.covariate.label, value_words(each, patient.values[each.covariate.name]))
        for each in words.setting.case_mix.inputs
    ]
    changes = what_if.what_if_table(patient, what_ifs, words, horizon)
    # Text that wraps counts by its length, and a row of the last table has about a third of the width.
    texts = [*cautions, " ".join(map("  ".join, inputs)), *(3 * text for text in changes["What differs"])]
    lines = (
        FIXED_LINES + len(horizons) + sum(1 + len(text) // LINE_LENGTH for text in texts) + 5 * bool(what_ifs)
    )
    return render(
        "printout.html",
        words=words,
        answer=answer,
        cautions=cautions,
        inputs=inputs,
        icons=icon_array(answer.groups),
        curve=figure_svg(outlook_figure(patient, words, horizon, {})[0], height=330),
        horizons=horizons,
        times=statements.survival_times(patient, words, horizon),
        zoom=round(min(1, LINES_ON_A_PAGE / lines), 2),
        what_ifs=changes if what_ifs else None,
        not_causal=what_if.NOT_CAUSAL,
    )
