"""The Trans-Cox app: `streamlit run app.py`."""

from transcox_app.navigation import run_app

run_app()
