"""Starts the app's server, from a checkout or from an installed wheel."""

from pathlib import Path

_PACKAGE = Path(__file__).resolve().parent
# A wheel carries app.py, pages/ and .streamlit/ in site/; a checkout has them at its top.
SITE = _PACKAGE / "site" if (_PACKAGE / "site" / "app.py").exists() else _PACKAGE.parent


def launch(port: int | None = None) -> None:
    """Serve the app until interrupted, with the settings in .streamlit/config.toml."""
    from streamlit.web import cli

    from transcox_app.server import protect_patient_data

    protect_patient_data()
    options = [] if port is None else ["--server.port", str(port)]
    cli.main(["run", str(SITE / "app.py"), *options], prog_name="transcox")
