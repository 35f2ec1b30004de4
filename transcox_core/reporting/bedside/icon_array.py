"""A hundred figures, as HTML for the page and for the printout. Groups differ in fill as well as colour."""

from collections.abc import Sequence

from transcox_core.reporting.bedside.statements import Group
from transcox_core.reporting.text import html_text

_STYLE = """
.hundred {display: grid; grid-template-columns: repeat(10, 1fr); gap: 3px 0; max-width: 15.5rem}
.person {display: inline-block; width: 15px; flex: none; print-color-adjust: exact}
.person::before, .person::after {
  content: ""; display: block; box-sizing: border-box; border: 1.5px solid; background: var(--fill)}
.person::before {width: 9px; height: 9px; margin: 0 auto 1px; border-radius: 50%}
.person::after {height: 13px; border-radius: 7px 7px 2px 2px}
.person.free {color: #1f7fd0; --fill: currentColor}
.person.event {color: #cc5566; --fill: none}
.person.competing {color: #808a94;
  --fill: repeating-linear-gradient(45deg, currentColor 0 1.5px, #0000 1.5px 4px)}
.hundred-key {display: flex; gap: 0.6em; align-items: center; margin-top: 0.45em; font-size: 0.88em;
  line-height: 1.2}
"""


def icon_array(groups: Sequence[Group]) -> str:
    people = "".join(f'<span class="person {group.kind}"></span>' * group.size for group in groups)
    summary = html_text("; ".join(f"{group.size} {group.words}" for group in groups))
    key = "".join(
        f'<div class="hundred-key"><span class="person {group.kind}"></span>'
        f"<span><b>{group.size}</b> {html_text(group.words)}</span></div>"
        for group in groups
    )
    array = f'<div class="hundred" role="img" aria-label="{summary}">{people}</div>'
    return f"<div><style>{_STYLE}</style>{array}{key}</div>"
