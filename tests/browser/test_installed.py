"""The wheel, installed away from the checkout, carries the app, its settings and its example."""

import json
import os
import subprocess
import sys
from pathlib import Path

import psutil
from hatchling.builders.wheel import WheelBuilder

ROOT = Path(__file__).parents[2]


def test_an_installed_wheel_serves_the_example_and_fits(start_server, new_visitor, data_folder, tmp_path):
    (wheel,) = WheelBuilder(str(ROOT)).build(directory=str(tmp_path), versions=["standard"])
    packages = tmp_path / "packages"
    install = ["install", "--quiet", "--no-index", "--no-deps", "--no-compile", "--target", packages, wheel]
    subprocess.run([sys.executable, "-m", "pip", *install], check=True)
    transcox = next((packages / "bin").glob("transcox*"))

    with start_server(command=[transcox, "--port"], packages=packages) as installed:
        new_visitor(installed).open().click("Try the example").sees("Rotterdam")
        assert {socket.laddr.ip for socket in psutil.Process(installed.pid).net_connections()} == {
            "127.0.0.1"
        }

    fit = [
        transcox,
        "fit",
        "target.csv",
        "--source",
        "source.csv",
        "--time",
        "time",
        "--event",
        "event",
        "--json",
    ]
    printed = subprocess.check_output(fit, cwd=data_folder, env=os.environ | {"PYTHONPATH": str(packages)})
    assert json.loads(printed)["coefficients"]["hormone"] < 0
