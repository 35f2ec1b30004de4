"""Choosing what to simulate: a lesson, a named setting, or one's own differences."""

from typing import NamedTuple

import streamlit as st

from transcox_core.simulation.populations import PAPER_COEFFICIENTS, Surge
from transcox_core.simulation.scenarios import PAPER, SAME, SCENARIOS, Scenario


class Lesson(NamedTuple):
    setting: str
    steps: str
    methods: tuple[str, ...]
    with_penalty: bool = False


_SAME, _ONE_EFFECT, _, _BOTH = PAPER
LESSONS = {
    "1. When borrowing helps": Lesson(
        _SAME,
        "The hospital's 250 patients and the registry's 6,400 follow **the same model**.\n"
        "1. Press **Draw again** a few times. The target alone jumps about; Trans-Cox stays near the truth.\n"
        "2. Press **Run** and compare the widths of their two bands.\n\n"
        "Borrowing removes noise. The smaller the target, the more there is to remove.",
        ("transcox", "target", "source"),
    ),
    "2. When pooling harms": Lesson(
        _BOTH,
        "The registry's patients **fare better, and X2 matters less** there.\n"
        "1. Look at the pooled curve: 6,400 patients outvote 250, so it describes the registry.\n"
        "2. Look at X2: stratifying repairs the baseline but not that effect.\n"
        "3. Press **Run** and open **Coverage**: the pooled intervals are narrow and wrong.\n\n"
        "More data is no help when it answers another question.",
        ("transcox", "target", "pooled", "stratified"),
    ),
    "3. What the penalties do": Lesson(
        _ONE_EFFECT,
        "Only **the effect of X2** differs. A penalty is the evidence that a difference must show.\n"
        "1. Move the slider to 0: every effect is the target's own, noise included.\n"
        "2. Move it to ∞: every effect is the source's, and X2 is wrong.\n"
        "3. In between, noisy effects snap to the source's first, and X2 usually holds out longest.\n\n"
        "The best position changes from draw to draw, so the automatic fit averages instead of picking one.",
        ("transcox", "target", "source"),
        with_penalty=True,
    ),
}
WAYS = ("Guided lessons", "The paper's settings, and harder ones", "Your own differences")


def choose_scenario() -> tuple[Scenario, Lesson | None]:
    way = st.segmented_control(
        "What to simulate",
        WAYS,
        default=WAYS[0],
        required=True,
        key="simulation-way",
        persist_state="session",
    )
    if way == WAYS[0]:
        lesson = LESSONS[st.radio("Lesson", LESSONS, horizontal=True, key="lesson", persist_state="session")]
        st.info(lesson.steps)
        return SCENARIOS[lesson.setting], lesson
    if way == WAYS[1]:
        names = [name for name, scenario in SCENARIOS.items() if len(scenario.sources) == 1]
        return SCENARIOS[st.selectbox("Setting", names, key="setting", persist_state="session")], None
    return _own_scenario(), None


def _own_scenario() -> Scenario:
    def slider(label: str, options: list[float], value: float) -> float:
        return st.select_slider(
            label, options, value, format_func="{:,g}".format, key=label, persist_state="session"
        )

    sizes, effects, baseline = st.columns(3, gap="large")
    with sizes:
        patients = slider("Patients in the target", [30, 50, 100, 150, 250, 500, 1000, 2000], 250)
        registry = slider("Patients in the source", [150, 300, 600, 1500, 3000, 6400, 20000], 6400)
    with effects:
        x2 = slider(
            "The source's effect of X2 (the target's is 0.5)", [step / 10 for step in range(-5, 16)], 0.2
        )
        factor = slider("Multiply the source's other effects by", [step / 4 for step in range(-4, 13)], 1.0)
    with baseline:
        level = slider(
            "Multiply the source's baseline hazard by",
            [0.25, 0.33, 0.5, 0.67, 0.8, 1.0, 1.25, 1.5, 2.0, 3.0],
            1.0,
        )
        shape = slider(
            "How steeply the source's hazard rises (Weibull shape; the target's is 2)",
            [step / 4 for step in range(2, 13)],
            2.0,
        )
        early = slider("Extra early hazard in the target only", [0.0, 0.05, 0.1, 0.2, 0.4], 0.0)
    coefficients = tuple(x2 if term == 1 else factor * value for term, value in enumerate(PAPER_COEFFICIENTS))
    scenario = SAME.with_source(patients=int(registry), coefficients=coefficients, level=level, shape=shape)
    return scenario.with_target(patients=int(patients), surge=Surge(0.0, 0.1, early) if early else None)
