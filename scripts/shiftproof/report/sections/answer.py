"""The report on a user's own data: collect minority rows, majority rows, or change the loss?"""

import re
from typing import Any

import pandas as pd

from shiftproof.report.facts import (
    diverged,
    estimate,
    facts,
    gain,
    gains_table,
    one_class,
    percent,
    size,
)
from shiftproof.report.latex import code, escape, flag, listing, number, tabular
from shiftproof.tables import Tables

ANSWERS = {"gain": "It helps.", "loss": "It harms.", "cannot tell": "The data cannot tell."}
COMPARISONS = {
    "minority": "More minority",
    "majority": "More majority",
    "minority_minus_majority": "Their difference",
    "over_undersampling": "Over undersampling",
}


def answer(row: Any, change: str) -> str:
    if row is None:
        return "No run measured this."
    caveat = " One seed gives no interval." if pd.isna(row.low) else ""
    return rf"\emph{{{ANSWERS[row.verdict]}}} {change}: {gain(row)} points.{caveat}"


def other_models(gains: pd.DataFrame, methods: pd.Series) -> str:
    rows = gains[gains["method"].isin(methods) & (gains["comparison"] == "over_undersampling")]
    if rows.empty:
        return ""
    found = listing(f"{code(row.method)} gains {gain(row)}" for row in rows.itertuples())
    return rf"\item[Another kind of model.] Over the undersampled network, {found} points."


def item(note: str) -> str:
    """With TeX's opening quote before each quoted name."""
    return r"\item " + re.sub(r"(?<!\S)'", "`", escape(note)) + " "


def metrics_table(rows: pd.DataFrame, *, groups: bool) -> str:
    columns = {"tuned_accuracy": "Tuned"}
    if groups:
        columns |= {"worst_group_accuracy": "Worst group", "balanced_accuracy": "By class"}
    columns |= {
        "test_auc": "AUC",
        "average_precision": "AP",
        "precision": "Precision",
        "recall": "Recall",
    }
    lines = [
        [
            code(row.method) + (r"$^\ast$" if row.chosen else ""),
            estimate(row.test_accuracy, row.low, row.high),
            *(percent(getattr(row, name)) for name in columns),
        ]
        for row in rows.itertuples()
    ]
    return tabular(
        "lr" + "r" * len(columns), ["Method", "Balanced accuracy", *columns.values()], lines
    )


def results(tables: Tables) -> dict[str, str]:
    summary, gains, data = tables["summary"], tables["gains"], facts(tables, "data")
    names = {key: f"``{escape(data[key])}''" for key in ("majority", "minority", "positive")}
    total = summary["n_majority"] + summary["n_minority"]
    largest, base = summary[total == total.max()], summary[summary["series"] == "base"].iloc[0]
    method = [*summary["method"][summary["chosen"]], "undersample"][0]
    rows = {row.comparison: row for row in gains[gains["method"] == method].itertuples()}
    answers = {}
    for series in ("minority", "majority"):
        row = rows.get(series)
        before, after = (number(getattr(row, f"{end}_{series}", 0)) for end in ("from", "n"))
        answers[series] = answer(row, f"From {before} to {after} rows of {names[series]}")
    answers["method"] = answer(rows.get("over_undersampling"), f"With {code(method)} in its place")
    groups = data["shift"] == "group"
    notes = "".join(item(note) for note in facts(tables, "note").values())
    return {
        **answers,
        "models": other_models(gains, summary["method"][~summary["network"]]),
        "name": escape(data["name"]),
        "kind": "groups" if groups else "classes",
        **{f"{key}-name": name for key, name in names.items()},
        "prevalence": number(100 * float(data["prevalence"]), 2) + r"\%",
        "test-rows": number(int(data["test_rows"])),
        "chosen": code(method),
        "seeds": number(summary["seeds"].max()),
        "base": size(base["n_majority"], base["n_minority"]),
        "largest": size(*largest[["n_majority", "n_minority"]].iloc[0]),
        "gains": gains_table(gains, COMPARISONS),
        "metrics": metrics_table(largest, groups=groups),
        "groups": flag(groups),
        "diverged": diverged(tables["diverged"]),
        "one-class": one_class(summary),
        "notes": rf"\begin{{itemize}}{notes}\end{{itemize}}" if notes else "",
    }
