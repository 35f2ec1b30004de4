"""Time every feature through each interface: python -m benchmarks.speed [--write] [PART ...]"""

import argparse
import os
import platform
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks import in_python, in_the_browser, on_the_command_line
from benchmarks.peers import lifelines_seconds
from benchmarks.stopwatch import cohort_table
from benchmarks.tables import markdown_table, publish

INTERFACES = {"python": in_python, "command": on_the_command_line, "browser": in_the_browser}
PARTS = [*INTERFACES, "growth"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=PARTS, metavar="PART", help=", ".join(PARTS))
    parser.add_argument("--write", action="store_true", help="put the tables into the docs")
    options = parser.parse_args()
    unit = lifelines_seconds(cohort_table(6400))
    machine = f"{platform.machine()}, {os.cpu_count()} cores, Python {platform.python_version()}"
    publish("performance.md", "unit", f"In this run L was {unit:.2f} s ({machine}).", options.write)
    with TemporaryDirectory() as name:
        folder = Path(name)
        cohort_table(1_000_000, 20).to_csv(large_file := folder / "million.csv", index=False)
        for part in options.parts:
            if part == "growth":
                table = markdown_table(["Step", "Time", "Peak memory"], in_python.growth(folder))
            else:
                rows = (
                    [
                        timing.work,
                        f"{timing.seconds / unit:.3g}",
                        f"{timing.seconds:.3g}",
                        timing.remark,
                        timing.target,
                    ]
                    for timing in INTERFACES[part].timings(folder, large_file)
                )
                table = markdown_table(["Work", "L", "Seconds", "Also", "Target"], rows)
            publish("performance.md", part, table, options.write)


if __name__ == "__main__":
    main()
