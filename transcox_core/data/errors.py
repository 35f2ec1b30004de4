"""What the user is told when input cannot be used."""

from collections.abc import Iterable


class InputError(ValueError):
    """Input that cannot be used. The message names the cause and, where there is one, the remedy."""


class Question(InputError):
    """Input with no safe reading. `argument` names the keyword that settles it.

    `problem` is the message without the keyword, for interfaces that ask in their own way. `example` is an
    answer of the right shape, `column` the column in doubt, and `also` further keywords that are needed.
    """

    def __init__(
        self,
        problem: str,
        argument: str = "",
        example: object = None,
        column: str = "",
        also: tuple[str, ...] = (),
    ) -> None:
        answers = [f"{argument}={'...' if example is None else repr(example)}", *(f"{a}=..." for a in also)]
        super().__init__(f"{problem} Settle it with {' and '.join(answers)}." if argument else problem)
        self.problem = problem
        self.argument = argument
        self.example = example
        self.column = column
        self.also = also


class DataWarning(UserWarning):
    """Something about the data to know before trusting a fit, such as rows left out."""


def quoted(names: Iterable[object], most: int = 8) -> str:
    """Names for a message, cut short where they are long or many: 'a', 'b' and 'c'."""
    texts = [str(name) for name in names]
    shown = [f"'{text}'" if len(text) <= 80 else f"'{text[:77]}...'" for text in texts[:most]]
    if len(texts) > most:
        shown.append(f"{len(texts) - most:,} more")
    return " and ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))
