"""Linear classifiers between two Gaussians, from all the data and after undersampling."""

import numpy as np
from matplotlib.figure import Figure

from shiftproof.report.style import BLACK, BLUE, GREY, VERMILION, canvas
from shiftproof.tables import Tables

PANELS = {"full": "All points", "undersampled": "After undersampling"}
LIMITS = (-4.0, 9.0)


def draw(tables: Tables) -> Figure:
    points, lines = tables["gaussian_points"], tables["gaussian_lines"].set_index("classifier")
    figure = canvas(2.45)
    panels = figure.subplots(1, 2, sharey=True)
    x1 = np.array(LIMITS)
    for axes, (classifier, title) in zip(panels, PANELS.items(), strict=True):
        used = points["kept"] | (classifier == "full")
        majority, minority = points[used & (points["label"] > 0)], points[points["label"] < 0]
        for rows, name, colour, marker in (
            (points[~used], "Discarded", "#CCCCCC", "."),
            (majority, "Majority", BLUE, "o"),
            (minority, "Minority", VERMILION, "^"),
        ):
            axes.plot("x1", "x2", marker, data=rows, color=colour, ms=2.8, mew=0, label=name)
        for key, name, colour, dash in (
            (classifier, "Trained line", BLACK, "-"),
            ("best", "Best for a\nbalanced test set", GREY, "--"),
        ):
            w1, w2, intercept = lines.loc[key, ["w1", "w2", "intercept"]]
            axes.plot(x1, -(w1 * x1 + intercept) / w2, dash, color=colour, label=name)
        axes.set(xlim=LIMITS, ylim=LIMITS, aspect="equal", xlabel="$x_1$")
        axes.set(xticks=(0, 5), yticks=(0, 5))
        axes.set_title(f"{title}: {len(majority)} against {len(minority)}")
    panels[0].set_ylabel("$x_2$")
    figure.legend(*panels[1].get_legend_handles_labels(), loc="outside right center", markerscale=2)
    return figure
