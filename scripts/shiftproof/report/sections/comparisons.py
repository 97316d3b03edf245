"""Methods by sizes, with marks that allow for the number of comparisons; and what was swept."""

from collections.abc import Sequence
from typing import Any

import pandas as pd

from shiftproof.report.facts import MISSING, estimate, size
from shiftproof.report.latex import code, escape, flag, number, tabular
from shiftproof.tables import Tables

SIZE = ["n_majority", "n_minority"]
COLUMNS = 4


def cell(row: Any, rivals: pd.DataFrame, pairs: pd.DataFrame) -> str:
    """Bold for the best mean, and a dagger for a method that is surely behind that one."""
    text, best = estimate(row.test_accuracy, row.low, row.high), rivals["test_accuracy"].idxmax()
    if row.Index == best:
        return rf"{{\bfseries\boldmath {text}}}\phantom{{$^\dagger$}}"
    pair = pairs[(pairs["method"] == row.method) & (pairs["against"] == rivals["method"][best])]
    is_behind = (pair.merge(rivals.loc[[best], SIZE])["verdict"] == "loss").any()
    return text + (r"$^\dagger$" if is_behind else r"\phantom{$^\dagger$}")


def table(levels: pd.DataFrame, pairs: pd.DataFrame) -> str:
    sizes = list(levels.groupby(SIZE))
    lines: list[Sequence[str] | str] = []
    for start in range(0, len(sizes), COLUMNS):
        block = sizes[start : start + COLUMNS]
        columns = [{r.method: cell(r, rows, pairs) for r in rows.itertuples()} for _, rows in block]
        lines += [r"\midrule", ["Method", *(size(*key) for key, _ in block)], r"\midrule"]
        for method in dict.fromkeys(levels["method"]):
            if any(method in column for column in columns):
                lines.append([code(method), *(column.get(method, MISSING) for column in columns)])
    body = tabular("l" + "r" * min(COLUMNS, len(sizes)), lines[1], lines[3:])
    return r"\setlength{\tabcolsep}{4pt}" + body


def results(tables: Tables) -> dict[str, str]:
    levels, pairs, sweeps = tables["levels"], tables["comparisons"], tables["sweeps"]
    chosen = [
        [
            code(row.method),
            size(row.n_majority, row.n_minority),
            code(row.setting),
            escape(row.value),
        ]
        for row in sweeps[sweeps["chosen"].astype(bool)].itertuples()
    ]
    return {
        "table": table(levels, pairs),
        "count": number(len(pairs) // 2),
        "archived": flag(levels["archived"].any()),
        "chosen": tabular("lrlr", ["Method", "Size", "Setting", "Chosen"], chosen)
        if chosen
        else "",
    }
