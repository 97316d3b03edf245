"""Appendix D: the protocol that ran, and what its paired differences show."""

from collections.abc import Sequence
from typing import Any

import pandas as pd

from shiftproof.report import published
from shiftproof.report.facts import (
    MISSING,
    diverged,
    estimate,
    facts,
    gain,
    gains_table,
    measures_table,
    method_name,
    one_class,
    percent,
    size,
)
from shiftproof.report.latex import code, escape, flag, listing, number, tabular
from shiftproof.tables import MEAN, Tables

COMPARISONS = {
    "minority": "More dogs",
    "majority": "More cats",
    "both": "More of both",
    "minority_minus_majority": "Dogs minus cats",
}
EFFECTS = {
    "gain": "raises balanced accuracy",
    "loss": "lowers balanced accuracy",
    "cannot tell": "has an effect that these runs cannot tell from none",
}
CLAIMS = {
    "gain": "Added dogs are worth more than added cats, as the paper claims",
    "loss": "Against the paper's claim, added dogs are worth less than added cats",
    "cannot tell": "These runs cannot tell whether added dogs are worth more than added cats",
}


def headline(gains: pd.DataFrame, averaged: Sequence[str]) -> str:
    """For the mean of the paper's losses, `averaged`; else for the one that ran, or the first."""
    trends = gains[gains["comparison"].isin(COMPARISONS)]
    if trends.empty:
        return "Only one size was run, so this build does not measure the worth of more data."
    method = MEAN if MEAN in set(trends["method"]) else [*averaged, trends["method"].iloc[0]][0]
    rows: dict[str, Any] = {
        r.comparison: r for r in trends[trends["method"] == method].itertuples()
    }
    subject = f"for {code(method)}"
    if method == MEAN:
        subject = f"averaged over {listing(map(code, averaged))}"
    sentences = [f"Gains are in percentage points, {subject}."]
    for series, animal in (("minority", "dogs"), ("majority", "cats")):
        if row := rows.get(series):
            before, after = (number(getattr(row, f"{end}_{series}")) for end in ("from", "n"))
            effect = EFFECTS[row.verdict]
            sentences.append(f"Going from {before} to {after} {animal} {effect}: {gain(row)}.")
    if row := rows.get("minority_minus_majority"):
        sentences.append(f"{CLAIMS[row.verdict]}: the two gains differ by {gain(row)}.")
    return " ".join(sentences)


def by_method(gains: pd.DataFrame, comparison: str, phrases: dict[str, str]) -> str:
    """One sentence that sorts the methods by their verdicts."""
    rows = gains[(gains["comparison"] == comparison) & (gains["method"] != MEAN)]
    clauses = [
        phrase.format(listing(map(code, rows["method"][rows["verdict"] == verdict])))
        for verdict, phrase in phrases.items()
        if verdict in set(rows["verdict"])
    ]
    sentence = "; ".join(clauses)
    return f"{sentence[:1].upper()}{sentence[1:]}." if clauses else ""


def verdicts(gains: pd.DataFrame) -> str:
    sentences = []
    for series, data in (("minority", "more dogs"), ("majority", "more cats")):
        phrases = {"gain": f"{data} help {{}}", "loss": f"{data} harm {{}}"}
        phrases["cannot tell"] = f"for {{}} the runs cannot tell whether {data} help"
        sentences.append(by_method(gains, series, phrases))
    return " ".join(sentences)


def against_undersampling(gains: pd.DataFrame) -> str:
    phrases = {
        "gain": "undersampling is beaten by {}",
        "loss": "undersampling beats {}",
        "cannot tell": "the runs cannot tell undersampling from {}",
    }
    return by_method(gains, "over_undersampling", phrases) or "This build ran no undersampling."


def thresholds(summary: pd.DataFrame) -> str:
    """Whether the losses differ more in accuracy than in ranking, where the imbalance is worst."""
    ratio = summary["n_majority"] / summary["n_minority"]
    worst = summary.loc[ratio.idxmax()]
    rows = summary[
        (summary[["n_majority", "n_minority"]] == worst[["n_majority", "n_minority"]]).all(axis=1)
    ]
    if len(rows) < 2:
        return ""
    accuracy, auc = (
        f"{percent(rows[name].min())} to {percent(rows[name].max())}"
        for name in ("test_accuracy", "test_auc")
    )
    last = rows.loc[rows["test_accuracy"].idxmin()]
    return (
        f"At the worst imbalance, {size(worst['n_majority'], worst['n_minority'])}, mean accuracy "
        rf"runs from {accuracy}\% across the methods, and AUC from {auc}\%. The least accurate, "
        rf"{code(last['method'])}, gets {percent(last['majority_accuracy'])}\% of the cats and "
        rf"{percent(last['minority_accuracy'])}\% of the dogs right."
    )


def base_table(summary: pd.DataFrame, gains: pd.DataFrame) -> str:
    over = gains[gains["comparison"] == "over_undersampling"]
    base = summary[summary["series"] == "base"].merge(
        over, how="left", on=["method", "n_majority", "n_minority"], suffixes=("_accuracy", "")
    )
    rows = [
        [
            method_name(row.method),
            estimate(row.test_accuracy, row.low_accuracy, row.high_accuracy),
            percent(row.tuned_accuracy),
            *map(percent, (row.majority_accuracy, row.minority_accuracy, row.test_auc)),
            gain(row),
        ]
        for row in base.itertuples()
    ]
    header = ["Method", "Balanced accuracy", "Tuned", "Cats", "Dogs", "AUC", "Over undersampling"]
    kept = [i for i in range(len(header)) if any(row[i] != MISSING for row in rows)]
    lines = [[line[i] for i in kept] for line in [header, *rows]]
    return tabular("l" + "r" * (len(kept) - 1), lines[0], lines[1:])


def origin(tables: Tables) -> str:
    settings, training = facts(tables, "setting"), facts(tables, "training")
    sentences = ["The runs were trained for this build."]
    if settings["records"] == "archive":
        sentences = [
            f"The runs were not trained for this build: they were recorded at commit "
            f"{code(training['commit'])} on {escape(training['device'])}."
        ]
        if absent := int(training["absent"]):
            sentences.append(f"The archive lacks {number(absent)} of the runs that were asked for.")
    if settings["preset"] == "smoke":
        sentences.append(
            "This preset only shows that the workflow runs; its accuracies mean little."
        )
    return " ".join(sentences)


def results(tables: Tables) -> dict[str, str]:
    summary, gains, settings = tables["summary"], tables["gains"], facts(tables, "setting")
    base = summary[summary["series"] == "base"].iloc[0]
    points = tables["published"][tables["published"]["origin"] == "build"]
    swept = dict.fromkeys(gains["method"][gains["comparison"].isin(COMPARISONS)])
    methods = set(summary["method"])
    return {
        "origin": origin(tables),
        "base": f"{number(base['n_majority'])} cats and {number(base['n_minority'])} dogs",
        "headline": headline(gains, [m for m in swept if m in set(points["method"])]),
        "verdicts": verdicts(gains),
        "diverged": diverged(tables["diverged"]),
        "one-class": one_class(summary),
        "undersampling": against_undersampling(gains),
        "thresholds": thresholds(summary),
        "gains": gains_table(gains, COMPARISONS) if swept else "",
        "measures": measures_table({"": gains}) if swept else "",
        "base-table": base_table(summary, gains),
        "own-network": "" if settings["network"] == "none" else code(settings["network"]),
        "recipe": flag(bool(settings.keys() & {"optimizer", "augment"})),
        "ran-iw_vs": flag("iw_vs" in methods),
        "ran-tilted": flag("tilted" in methods),
        "ran-resampling": flag(bool(methods & {"undersample", "oversample"})),
        "published": published.side_by_side(points) if points["seeds"].any() else "",
        "agreement": published.agreement(points),
        **published.protocol(tables["protocol"]),
    }
