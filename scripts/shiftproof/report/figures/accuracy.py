"""Balanced test accuracy of each method, at its own threshold and at a tuned one, and AUC, as
minority rows, majority rows or both are added.
"""

from matplotlib.figure import Figure

from shiftproof.report.panels import (
    BANDS,
    finish,
    grid,
    label_bands,
    plot_series,
    positions,
    series_rows,
    swept_methods,
)
from shiftproof.tables import Tables


def draw(tables: Tables) -> Figure:
    summary = tables["summary"]
    tuned = bool(summary["tuned_accuracy"].count())
    bands = {m: label for m, label in BANDS.items() if tuned or m != "tuned_accuracy"}
    figure, panels = grid(swept_methods(summary), height=1.25, bands=len(bands))
    for method, column in panels.items():
        for series, rows in series_rows(summary, method):
            for axes, measure in zip(column, bands, strict=True):
                plot_series(axes, rows, series, measure)
    label_bands(panels, list(bands.values()))
    return finish(figure, positions(summary)[1])
