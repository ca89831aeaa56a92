"""A table, built once and shown in a terminal or on a page."""

from dataclasses import dataclass

from tabulate import tabulate


@dataclass(frozen=True)
class Table:
    """Formatted cells. `align` has a letter for each column: l for left, r for right."""

    header: list[str]
    rows: list[list[str]]
    align: str

    def __str__(self) -> str:
        sides = ["left" if letter == "l" else "right" for letter in self.align]
        return str(tabulate(self.rows, self.header, colalign=sides, disable_numparse=True))

    def markdown(self) -> str:
        rule = ["---" if letter == "l" else "---:" for letter in self.align]
        rows = (
            [cell.replace("|", "\\|") for cell in row] for row in (self.header, rule, *self.rows)
        )
        return "\n".join(f"| {' | '.join(row)} |" for row in rows)


def p_text(p: float) -> str:
    """A p-value to three places."""
    return "<0.001" if p < 0.001 else f"{p:.3f}"


def listing(names: list[str]) -> str:
    """`a`, `a and b`, or `a, b and c`."""
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))
