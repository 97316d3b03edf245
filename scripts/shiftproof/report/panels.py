"""What the experiment's figures share: a panel for each method, and a look for each series."""

from collections.abc import Iterator, Sequence
from typing import Any

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from shiftproof.report.facts import SERIES
from shiftproof.report.style import BLACK, BLUE, GREEN, TEXT_WIDTH, VERMILION, canvas, plain
from shiftproof.tables import MEASURES

LOOKS: dict[str, dict[str, Any]] = {
    "base": {"color": BLACK, "marker": "D", "linestyle": "-", "label": "base"},
    "minority": {"color": BLUE, "marker": "o", "linestyle": "-", "label": SERIES["minority"]},
    "majority": {"color": VERMILION, "marker": "s", "linestyle": "--", "label": SERIES["majority"]},
    "both": {"color": GREEN, "marker": "^", "linestyle": ":", "label": SERIES["both"]},
}
BANDS = {
    "test_accuracy": "Accuracy (%)",
    "tuned_accuracy": "Tuned threshold (%)",
    "test_auc": "AUC (%)",
}
MOST_COLUMNS = 5


def columns_for(panels: int) -> int:
    """As few lines as will do, evenly filled."""
    return -(-panels // -(-panels // MOST_COLUMNS))


def swept_methods(summary: pd.DataFrame) -> list[str]:
    """Those that ran at every size."""
    counts = summary.groupby("method", sort=False).size()
    return list(counts.index[counts == counts.max()])


def positions(summary: pd.DataFrame) -> tuple[pd.Series, str]:
    """Each row's place on the horizontal axis, and that axis's label.

    The sample's size, as in the paper, unless added minority rows would barely show on that scale.
    """
    sizes = summary[["n_majority", "n_minority"]]
    added = sizes.max() - sizes.min()
    if added["n_minority"] == 0 or 4 * added["n_minority"] >= added["n_majority"]:
        return sizes.sum(axis=1), "Sample size (training and validation)"
    multiples = (sizes / sizes.min()).max(axis=1)
    return multiples, "Rows of the kind that is added, as a multiple of the base"


def series_rows(summary: pd.DataFrame, method: str) -> Iterator[tuple[str, pd.DataFrame]]:
    """Each series from the base on, with its `position`."""
    rows = summary.assign(position=positions(summary)[0]).sort_values("position")
    rows = rows[rows["method"] == method]
    for series in [name for name in SERIES if name in set(rows["series"])] or ["base"]:
        yield series, rows[rows["series"].isin(["base", series])]


def plot_series(axes: Axes, rows: pd.DataFrame, series: str, measure: str) -> None:
    """With its interval, if the summary has one."""
    look = LOOKS[series]
    axes.plot(rows["position"], 100 * rows[measure], **look)
    if (prefix := MEASURES[measure]) + "low" in rows:
        low, high = 100 * rows[prefix + "low"], 100 * rows[prefix + "high"]
        axes.fill_between(rows["position"], low, high, color=look["color"], alpha=0.13, lw=0)


def grid(methods: Sequence[str], height: float, bands: int = 1) -> tuple[Figure, Any]:
    """Axes by method, then by band. Each band has one vertical scale."""
    columns = columns_for(len(methods))
    lines = -(-len(methods) // columns)
    tall = min(0.6 + height * bands * lines, 8)
    figure = canvas(tall, min(TEXT_WIDTH, 2 + 1.5 * columns))
    panels: dict[str, list[Axes]] = {}
    for index, method in enumerate(methods):
        line, column = divmod(index, columns)
        panels[method] = []
        for band in range(bands):
            first = panels[methods[0]]
            position = (line * bands + band) * columns + column + 1
            axes = figure.add_subplot(
                lines * bands,
                columns,
                position,
                sharex=first[0] if first else None,
                sharey=first[band] if index else None,
            )
            axes.tick_params(labelleft=column == 0, labelbottom=band == bands - 1)
            axes.locator_params(axis="x", nbins=4)
            axes.locator_params(axis="y", nbins=6, steps=[1, 2, 5, 10])
            panels[method].append(axes)
        panels[method][0].set_title(plain(method))
    return figure, panels


def label_bands(panels: dict[str, list[Axes]], labels: Sequence[str]) -> None:
    for bands in list(panels.values())[:: columns_for(len(panels))]:
        for axes, label in zip(bands, labels, strict=True):
            axes.set_ylabel(label)


def finish(figure: Figure, horizontal: str) -> Figure:
    entries = {
        label: handle
        for axes in figure.axes
        for handle, label in zip(*axes.get_legend_handles_labels(), strict=True)
    }
    if len(entries) > 1:
        figure.legend(entries.values(), entries, loc="outside upper center", ncols=len(entries))
    figure.supxlabel(horizontal, fontsize="medium")
    return figure
