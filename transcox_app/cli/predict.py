"""`transcox predict`."""

import argparse
import sys
from pathlib import Path
from typing import Any

from transcox_app.cli.flags import add_file_flags, read_flagged, refuse_overwriting
from transcox_core.models.bedside.batch import with_scores
from transcox_core.models.transcox import TransCoxFitter
from transcox_core.reporting.text import spreadsheet_csv


def add_command(commands: Any) -> None:
    predict = commands.add_parser(
        "predict", help="give patients' risks and intervals from a saved model, as CSV"
    )
    predict.add_argument("model", metavar="MODEL", help="a file saved by fit --output or by the app")
    predict.add_argument("patients", metavar="PATIENTS", help="a table with one row for each patient")
    predict.add_argument("--times", required=True, metavar="T,T", help="horizons, in the target's time unit")
    predict.add_argument("--output", metavar="FILE", help="write here, not to standard output")
    add_file_flags(predict)
    predict.set_defaults(run=_predict)


def _predict(parsed: argparse.Namespace) -> None:
    from transcox_core.reporting.bedside.statements import batch_sentence, model_cautions  # loads Plotly
    from transcox_core.reporting.bedside.wording import Wording

    refuse_overwriting(parsed.output, [parsed.model, parsed.patients])
    model, times = TransCoxFitter.load(parsed.model), parsed.times.split(",")
    table = read_flagged(parsed.patients, parsed)
    scores, words = model.score_patients(table, times), Wording(model)
    content = spreadsheet_csv(with_scores(table, scores))
    if parsed.output:
        Path(parsed.output).write_bytes(content)
    else:
        sys.stdout.write(content.decode("utf-8-sig").replace("\r\n", "\n"))
    unit = f"Times are in {model.time_unit_ or 'the unit of the target'}."
    notes = [batch_sentence(scores["problem"], words), unit, *model_cautions(words, max(map(float, times)))]
    print(*filter(None, [*notes, model.shareable_.note]), sep="\n", file=sys.stderr)
