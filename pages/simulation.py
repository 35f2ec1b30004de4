from transcox_app.navigation import open_page
from transcox_app.simulation.results import show_many_draws, show_one_draw
from transcox_app.simulation.setup import choose_scenario
from transcox_app.widgets import input_errors
from transcox_core.simulation.replicates import METHODS

open_page("Simulation")
scenario, lesson = choose_scenario()
methods = lesson.methods if lesson else tuple(METHODS)
with input_errors():
    show_one_draw(scenario, methods, with_penalty=bool(lesson and lesson.with_penalty))
    show_many_draws(scenario, methods)
