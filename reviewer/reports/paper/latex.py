"""Tables as LaTeX, for a paper that loads booktabs and graphicx."""

from collections.abc import Iterable
from pathlib import Path

from reviewer.core.system.files import FileKind, head_of
from reviewer.reports.table import Table

_HEADER = "% Tables written by Reviewer. They need \\usepackage{booktabs,graphicx}.\n"
_ESCAPES = str.maketrans(
    {
        **{sign: f"\\{sign}" for sign in "&%$#_{}"},
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "[": "{[}",  # after a row's end it would begin an option
        "*": "{*}",
        "–": "--",
        "≤": r"$\leq$",
        "·": r"$\cdot$",
    }
)


def _is_ours(path: Path) -> bool:
    return head_of(path).startswith(_HEADER.encode())


LATEX_FILE = FileKind("a file of Reviewer's tables", _is_ours)


def escaped(text: str) -> str:
    return " ".join(text.split()).translate(_ESCAPES)


def _line(cells: Iterable[str]) -> str:
    return " & ".join(map(escaped, cells)) + r" \\"


def as_latex(table: Table) -> str:
    caption = escaped(f"{table.title}. {table.note}")
    return "\n".join(
        [
            r"\begin{table}",
            r"\centering\small",
            rf"\caption{{{caption}}}",
            r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",  # it shrinks only if it must
            rf"\begin{{tabular}}{{l{'r' * (len(table.columns) - 1)}}}",
            r"\toprule",
            _line(table.columns),
            r"\midrule",
            *map(_line, table.rows),
            r"\bottomrule",
            r"\end{tabular}}",
            r"\end{table}",
        ]
    )


def latex_file(tables: Iterable[Table]) -> bytes:
    return "\n".join([_HEADER, *(f"{as_latex(table)}\n" for table in tables)]).encode()
