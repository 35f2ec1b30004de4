"""One page for the consultation."""

from collections.abc import Mapping

from transcox_core.models.bedside.prognosis import Prognosis
from transcox_core.reporting.bedside import statements
from transcox_core.reporting.bedside.figures import outlook_figure
from transcox_core.reporting.bedside.icon_array import icon_array
from transcox_core.reporting.bedside.wording import Wording, value_words
from transcox_core.reporting.documents.render import render
from transcox_core.reporting.documents.svg import figure_svg


def write_printout(
    patient: Prognosis, horizon: float | None = None, what_ifs: Mapping[str, Prognosis] | None = None
) -> str:
    """Self-contained HTML. `what_ifs` are other profiles by name, from `patient.changed`."""
    words, what_ifs = Wording(patient.model), what_ifs or {}
    horizon = words.usual_horizon if horizon is None else horizon
    answer = statements.answer(patient, words, horizon)
    cautions = statements.cautions(patient, words, horizon)
    cautions += statements.what_if_cautions(patient, what_ifs, horizon)
    horizons = statements.horizon_table(patient, words, horizon, {})
    return render(
        "printout.html",
        words=words,
        answer=answer,
        cautions=cautions,
        inputs=[
            (i.covariate.label, value_words(i, patient.values[i.covariate.name]))
            for i in words.setting.case_mix.inputs
        ],
        icons=icon_array(answer.groups),
        curve=figure_svg(outlook_figure(patient, words, horizon, {})[0], height=330),
        horizons=horizons,
        times=statements.survival_times(patient, words, horizon),
        what_ifs=statements.what_if_table(patient, what_ifs, words, horizon) if what_ifs else None,
        not_causal=statements.NOT_CAUSAL,
    )
