"""The words of a published row, in one spelling. A final "s" is dropped, as in "statu"."""

import re
import unicodedata
from collections import Counter

_SAME_WORDS = {
    r"≥|\bat least\b": " >= ",
    r"≤|\bup to\b": " <= ",
    r"\b(over|above|gt|(more|greater|larger|older) than)\b": " > ",
    r"\b(under|below|lt|(less|fewer|smaller|younger) than)\b": " < ",
    r"(\d+) ?(\+|or more|or older)(?!\w)": r" >= \1 ",
    r"\+(?= *($|\)))|\bpos\b": " positive ",
    r"(?<!\d)[-−–](?= *($|\)))|\bneg\b": " negative ",
    r"(?<=\d) to (?=\d)": " ",
    r"\btumor": "tumour",
    r"\b(yrs?|y)\b(?<!^y)": "year",
}
_NUMERALS = {"i": "1", "ii": "2", "iii": "3", "iv": "4"}
_VERSUS = re.compile(r"\b(?:vs?\b\.?|versus|compared (?:with|to)|ref(?:erence)?\b ?[.:=]*)", re.IGNORECASE)
# Words that change nothing about which term a row is.
FILLER = {
    "tumour",
    "histological",
    "histologic",
    "at",
    "diagnosi",
    "of",
    "the",
    "lymph",
    "patient",
    "primary",
}
FILLER_FOR_AMOUNTS = {
    "per",
    "each",
    "every",
    "unit",
    "increase",
    "additional",
    "continuou",
    "number",
    "in",
    "one",
}
FILLER_FOR_GROUPS = {"therapy", "treatment", "statu", "group", "category", "level"}
UNITS = {"mm", "cm", "year"}
PRESENT = {"yes", "true", "1", "positive", "present", "given", "received", "use"}
ABSENT = {"no", "false", "0", "negative", "absent", "none"}


def words_of(text: str) -> Counter[str]:
    """The words, numbers and comparisons in a name, each in one spelling."""
    text = re.sub(r"(?<=[a-z]{2})(?=[A-Z])|_", " ", unicodedata.normalize("NFKC", text)).casefold()
    for pattern, same in _SAME_WORDS.items():
        text = re.sub(pattern, same, text)
    found = re.findall(r"\d+(?:\.\d+)?|[<>]=?|[^\W\d_]+|[*×^²!]", text)
    return Counter(_NUMERALS.get(word, word.removesuffix("s") if len(word) > 3 else word) for word in found)


def split_versus(text: str) -> tuple[str, str]:
    """'Grade 3' and '1' from 'Grade 3 vs 1'."""
    subject, *against = _VERSUS.split(text, maxsplit=1)
    return subject, "".join(against)
