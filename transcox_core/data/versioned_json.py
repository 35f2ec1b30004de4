"""The envelope of Trans-Cox's JSON files, and checked access to what is inside."""

import json
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from transcox_core.data.encoding import Encoding
from transcox_core.data.errors import InputError, quoted
from transcox_core.data.limits import LARGEST_NUMBER
from transcox_core.data.units import DAYS_IN

MAX_DOCUMENT_BYTES = 50_000_000


def write_document(kind: str, version: int, fields: Mapping[str, Any]) -> str:
    """JSON whose `format` is "transcox-<kind>", one top-level field to a line. Arrays become lists."""
    document = {"format": f"transcox-{kind}", "version": version, **fields}
    lines = [
        f" {json.dumps(name)}: {json.dumps(value, allow_nan=False, default=lambda array: array.tolist())}"
        for name, value in document.items()
    ]
    return "{\n" + ",\n".join(lines) + "\n}\n"


def read_document(content: str | bytes, kind: str, newest_version: int) -> "Record":
    """The fields of a file of this kind. Anything else, or a later version, is an InputError."""
    if len(content) > MAX_DOCUMENT_BYTES:
        raise InputError(f"This is not a {kind} file: it is larger than {MAX_DOCUMENT_BYTES // 10**6} MB.")
    try:
        fields = json.loads(content.removeprefix("\ufeff") if isinstance(content, str) else content)
    except (ValueError, RecursionError):
        raise InputError(f"This is not a {kind} file, or it is damaged: it is not complete JSON.") from None
    found = fields.get("format") if isinstance(fields, dict) else None
    if not (isinstance(found, str) and found.startswith("transcox-")):
        raise InputError(f"This is not a Trans-Cox {kind} file.")
    if found != f"transcox-{kind}":
        raise InputError(f"This is a {found.removeprefix('transcox-')[:30]} file, not a {kind} file.")
    record = Record(fields, kind)
    version = record.count("version", least=1)
    if version > newest_version:
        raise InputError(
            f"This {kind} file has format version {version}, which is newer than this release reads "
            f"({newest_version}). Update Trans-Cox."
        )
    return record


class Record:
    """A JSON object. Each getter returns a value of the right type and shape, or names the damaged field."""

    def __init__(self, fields: dict[str, Any], kind: str, path: str = "") -> None:
        self.fields, self._kind, self._path = fields, kind, path

    def require(self, condition: object, name: str, expected: str) -> None:
        if not condition:
            raise InputError(f"The {self._kind} file is damaged: '{self._path}{name}' must be {expected}.")

    def has(self, name: str) -> bool:
        """False for null. A field that is absent altogether is damage, so that a typo loses nothing."""
        self.require(name in self.fields, name, "present")
        return self.fields[name] is not None

    def record(self, name: str) -> "Record":
        return Record(self._typed(name, dict, "an object"), self._kind, f"{self._path}{name}.")

    def records(self, name: str) -> list["Record"]:
        items = self._typed(name, list, "a list")
        self.require(all(isinstance(item, dict) for item in items), name, "a list of objects")
        return [Record(item, self._kind, f"{self._path}{name}[{i}].") for i, item in enumerate(items)]

    def text(self, name: str) -> str:
        return self._typed(name, str, "text")

    def flag(self, name: str) -> bool:
        return self._typed(name, bool, "true or false")

    def count(self, name: str, least: int = 0) -> int:
        value = self.number(name)
        self.require(least <= value < 1e12 and value.is_integer(), name, f"a whole number from {least}")
        return int(value)

    def number(self, name: str) -> float:
        return float(self.array(name, ()))

    def array(self, name: str, shape: tuple[int | None, ...] = (None,)) -> NDArray[np.float64]:
        """Finite numbers of this shape, where None stands for any length but zero."""
        sizes = " × ".join(str(size or "some") for size in shape)
        expected = f"{sizes} finite numbers" if shape else "a finite number"
        try:
            values = np.array(self.fields.get(name))
        except ValueError:  # Ragged or too deep
            values = np.array(None)
        self.require(values.dtype.kind in "iuf" and values.ndim == len(shape), name, expected)
        fits = (n > 0 if size is None else n == size for n, size in zip(values.shape, shape, strict=True))
        self.require(all(fits) and (np.abs(values) < LARGEST_NUMBER).all(), name, expected)
        return values.astype(float)

    def covariance(self, name: str, size: int) -> NDArray[np.float64]:
        """A symmetric matrix with no negative variance in any direction, to within rounding."""
        matrix = self.array(name, (size, size))
        self.require((matrix.diagonal() >= 0).all(), name, "a covariance matrix")
        scale = np.sqrt(np.where(matrix.diagonal() > 1e-200, matrix.diagonal(), 1.0))
        scaled = matrix / np.outer(scale, scale)
        valid = np.abs(scaled).max() < 1.001 and np.allclose(scaled, scaled.T, atol=1e-4)
        self.require(valid and np.linalg.eigvalsh(scaled).min() > -1e-6, name, "a covariance matrix")
        return (matrix + matrix.T) / 2

    def encoding(self) -> Encoding:
        """From the fields `encoding` and `terms`, which must agree."""
        encoding = Encoding.from_dict(self.record("encoding").fields)
        agrees = encoding.terms and self.fields.get("terms") == encoding.terms
        self.require(agrees, "terms", "the terms of the encoding, in order")
        return encoding

    def time_unit(self) -> str | None:
        unit = self.text("time_unit") if self.has("time_unit") else None
        self.require(unit is None or unit in DAYS_IN, "time_unit", f"null or one of {quoted(DAYS_IN)}")
        return unit

    def _typed(self, name: str, kind: type, expected: str) -> Any:
        self.require(isinstance(self.fields.get(name), kind), name, expected)
        return self.fields[name]
