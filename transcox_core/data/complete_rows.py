"""From records to a cohort: the rows that have every covariate, encoded."""

import numpy as np

from transcox_core.data.cells import Cells
from transcox_core.data.cohort import Cohort, Flow
from transcox_core.data.encoding import Encoding
from transcox_core.data.errors import InputError, quoted
from transcox_core.data.records import Records


class CompleteRows:
    """A cohort's rows that have every covariate."""

    def __init__(self, records: Records, cells: dict[str, Cells]) -> None:
        self.records, self.cells = records, cells
        self.kept = np.arange(len(records.rows))
        self.left_out = list(records.left_out)
        for name in cells:
            if self.cells[name].missing.any():
                self.keep(~self.cells[name].missing, f"{name} is missing")

    def keep(self, rows: np.ndarray, reason: str) -> None:
        if not rows.all():
            self.left_out.append((reason, int(np.count_nonzero(~rows))))
            self.kept = self.kept[rows]
            self.cells = {name: cells.subset(rows) for name, cells in self.cells.items()}

    def encode(self, encoding: Encoding) -> Cohort:
        records, kept = self.records, self.kept
        if not records.event[kept].any():
            reasons = "; ".join(f"{count:,} where {reason}" for reason, count in self.left_out)
            raise InputError(f"There are no events in {records.owner} once rows are left out ({reasons}).")
        x = np.full((len(encoding.terms), len(kept)), np.nan)
        raw = {}
        for covariate in encoding.covariates:
            if (cells := self.cells.get(covariate.name)) is None:
                continue
            x[encoding.slices[covariate.name]] = block = covariate.encode(cells).T
            if np.isnan(block).any():
                position = int(np.isnan(block[0]).argmax())
                raise InputError(f"In {records.place(kept[position])}, {covariate.explain(cells, position)}.")
            if (covariate.log or covariate.bands) and not cells.words.any():
                raw[covariate.name] = cells.numbers.copy()
        competing = None if records.competing is None else records.competing[kept]
        return Cohort(
            records.name,
            records.time[kept],
            records.event[kept],
            np.ascontiguousarray(x.T),
            encoding,
            Flow(len(records.table), tuple(self.left_out)),
            competing if competing is not None and competing.any() else None,
            records.time_unit,
            records.outcome,
            records.rows[kept],
            raw,
        )


def encode_like(records: Records, encoding: Encoding) -> Cohort:
    """Further patients on a fixed encoding. Those with a level that it lacks are left out, and counted."""
    cells = {}
    for covariate in encoding.covariates:
        column = records.column_for(covariate.name)
        if column is None:
            raise InputError(f"There is no column '{covariate.name}' in {records.owner}.")
        cells[covariate.name] = records.cells(column).without(covariate.missing_codes)
    complete = CompleteRows(records, cells)
    for covariate in encoding.covariates:
        if not covariate.takes_number:
            own = complete.cells[covariate.name]
            known = covariate.level_positions(own) >= 0
            unseen = quoted(sorted(own.subset(~known).levels.texts))
            complete.keep(known, f"{covariate.name} is {unseen}, which the model has not seen")
    return complete.encode(encoding)
