"""Every tab of the Patient page, on studies that are hard to show."""

import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from streamlit.testing.v1 import AppTest

from transcox_core import prepare_study, summarize

TABS = ("Outlook", "What if", "Why", "Years later", "Nomogram", "Many patients", "Save and report")
PAGE = Path(__file__).parents[2] / "pages" / "patient.py"


def show_page(study, code):

    from transcox_app.state import set_study

    set_study(study)
    exec(code.replace('open_page("Patient")', ""), {})


def open_patient(study):
    return AppTest.from_function(show_page, args=(study, PAGE.read_text("utf-8")), default_timeout=60).run()


def every_tab(app):
    for tab in TABS:
        app.session_state["patient-own-tabs-study1"] = tab
        app.run()
        assert not app.exception and not app.error, (tab, app.exception, app.error and app.error[0].value)
        yield " ".join(
            element.value for element in (*app.subheader, *app.markdown, *app.caption, *app.warning)
        )


def study_of(target, source, **options):
    return prepare_study(target, "time", "event", source, warn=False, **options)


def test_three_events_leave_out_the_comparator(target, source):
    few = pd.concat([target[target["event"] == 1][:3], target[target["event"] == 0][:25]])
    outlook, *others = every_tab(open_patient(study_of(few, source)))
    assert "Target alone is not shown" in outlook and "Few patients at risk" in outlook
    assert not any("nan" in text.split() for text in others)


def test_bands_logs_signs_and_one_level_are_asked_for_raw(target, source):
    target, source = (
        table.assign(receptor=np.where(table["hormone"] == 1, "+", "-"), year=1990 + table.index % 9).drop(
            columns="hormone"
        )
        for table in (target, source)
    )
    names = ["age", "nodes", "receptor", "year", "site"]
    study = study_of(
        target.assign(site="breast"), source, covariates=names, bands={"age": [45, 60]}, log=["nodes"]
    )
    app = open_patient(study)
    assert [field.value for field in app.number_input][1:] == [53, 3, 1994]
    assert app.selectbox[0].value == "-"
    assert not any("Unknown:" in text for text in every_tab(app))


def test_a_source_with_no_baseline(target, source):

    lent = summarize(source, "time", "event", warn=False)
    app = open_patient(study_of(target, replace(lent, effects=replace(lent.effects, baseline=None))))
    assert "Source alone is not shown" in next(every_tab(app))


def test_competing_deaths_with_everything_unknown(two_causes):
    target, source = (two_causes(n, n).rename(columns={"age": "![x](y) <b>"}) for n in (150, 800))
    app = open_patient(
        prepare_study(target, "years", "status", source, event_value="Died of disease", warn=False)
    )
    app.number_input[1].set_value(None)
    app.selectbox[0].select("Unknown")
    texts = list(every_tab(app))
    assert "another cause" in texts[0] and "Points cannot allow for competing deaths" in texts[4]
    for text in texts:
        assert "Unknown" in text and not re.search(r"(?<!\\)(\[x|<b>)", text)
