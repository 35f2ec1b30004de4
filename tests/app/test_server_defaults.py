import subprocess
import sys

# In a process of its own, since the defaults are process-wide. Any attempt to use the network ends it.
UNKNOWN_ORIGIN = """
import os, sys
from streamlit.web.server.server_util import is_url_from_allowed_origins
from transcox_app.server import protect_patient_data

protect_patient_data()
sys.addaudithook(lambda event, _: event.startswith("socket.") and os._exit(3))
print(is_url_from_allowed_origins("http://elsewhere.invalid"))
"""


def test_an_unknown_origin_is_refused_without_asking_another_host():
    assert subprocess.check_output([sys.executable, "-c", UNKNOWN_ORIGIN], text=True).strip() == "False"
