"""Measured tables, written into the docs between markers."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path

DOCS = Path(__file__).resolve().parents[1] / "docs"


def markdown_table(heading: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    return "\n".join(f"| {' | '.join(cells)} |" for cells in (heading, ["---"] * len(heading), *rows))


def publish(page: str, name: str, text: str, write: bool) -> None:
    """Print `text`. With `write`, it also replaces what stands between <!-- name --> and <!-- end -->."""
    print(text, end="\n\n", flush=True)
    if write:
        path = DOCS / page
        block = re.compile(rf"(?<=<!-- {name} -->\n).*?(?=<!-- end -->)", re.DOTALL)
        path.write_text(block.sub(lambda _: f"{text}\n", path.read_text(encoding="utf-8")), encoding="utf-8")
