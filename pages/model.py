from transcox_app.fits import automatic_model, require_source
from transcox_app.model.findings import show_evidence, show_findings
from transcox_app.model.penalties import show_penalties
from transcox_app.model.tables import show_tables
from transcox_app.navigation import open_page
from transcox_app.widgets import input_errors

open_page("Model")
study = require_source()
with input_errors():
    model = automatic_model(study)
    show_findings(study, model)
    show_evidence(study, model)
    show_penalties(study, model)
    show_tables(study, model)
