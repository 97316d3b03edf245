"""The workflow itself: start-up, data, a whole small build, and each part of the report."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl

from shiftproof.benchmarks.case import Case
from shiftproof.data.prepare import prepare
from shiftproof.data.source import Source

SMOKE = ["--config", "preset=smoke"]


def snakemake(feature: str, size: str, *arguments: str) -> Case:
    return Case(feature, "workflow", size, ["shiftproof", "run", "--cores=all", *arguments])


def write_table(rows: int) -> str:
    generator = np.random.default_rng(rows)
    x = generator.normal(size=(rows, 20)).round(4)
    rare = x[:, 0] * x[:, 1] + x[:, 2] + generator.logistic(size=rows) > 3.5
    frame = pl.DataFrame(x).with_columns(site=generator.choice(list("abcdef"), rows), y=rare)
    frame.write_csv(f"{rows}.csv")
    return f"{rows}.csv"


def cases() -> Iterator[Case]:
    for command in ("run", "risk", "certify", "advise"):
        yield Case("start-up", "command", f"{command} --help", ["shiftproof", command, "--help"])
    yield snakemake("dry run", "paper preset", "--dry-run", "--config", "preset=paper")
    cifar = Source("cifar_pair", "auto", "ship", "truck", 10)
    prepare(cifar)  # the download is not timed
    yield Case("prepare data", "python", "CIFAR-10, cached", partial(prepare, cifar))
    for rows in (100_000, 1_000_000):
        source = Source("own_table", write_table(rows), label="y")
        yield Case("prepare data", "python", f"{rows:,} rows, 21 columns", partial(prepare, source))
    yield snakemake("whole build", "smoke preset", *SMOKE)
    yield snakemake("nothing to do", "smoke preset", *SMOKE)
    figures = len(list(Path("results/smoke/figures").glob("*.pdf")))
    yield snakemake("figures", f"all {figures}", "figures", "--forcerun=figure", *SMOKE)
    yield snakemake("PDF", "smoke preset", "--forcerun=appendix", *SMOKE)
