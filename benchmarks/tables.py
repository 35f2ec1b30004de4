"""Measured tables, written into the docs between markers."""

import argparse
from collections.abc import Iterable, Sequence
from pathlib import Path

DOCS = Path(__file__).resolve().parents[1] / "docs"


def simulation_options(description: str | None, draws: int) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--draws", type=int, default=draws)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--write", action="store_true", help="put the tables into the docs")
    return parser.parse_args()


def markdown_table(heading: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    return "\n".join(f"| {' | '.join(cells)} |" for cells in (heading, ["---"] * len(heading), *rows))


def publish(page: str, name: str, text: str, write: bool) -> None:
    """Print `text`. With `write`, it also replaces what stands between <!-- name --> and <!-- end -->."""
    print(text, end="\n\n", flush=True)
    if write:
        path = DOCS / page
        start, end = f"<!-- {name} -->", "<!-- end -->"
        before, rest = path.read_text(encoding="utf-8").split(start)
        path.write_text(f"{before}{start}\n{text}\n\n{end}{rest.split(end, 1)[1]}", encoding="utf-8")
