"""Names as they were typed. Snakemake reads `1_2` as 12 and `01` as 1, and YAML `no` as false."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import yaml

NAMES = (
    "preset",
    "results",
    "dataset",
    "cifar_source",
    "majority",
    "minority",
    "label",
    "group",
    "minority_group",
    "entity",
    "time",
    "drop",
    "categorical",
)
"""The settings whose values name a file, a column or a class."""


def as_typed(
    config: Mapping[str, Any], files: Iterable[Path | str], arguments: Iterable[str]
) -> dict[str, Any]:
    """`config` came from `files` and then from the `NAME=VALUE` arguments of `--config`."""
    typed: dict[str, Any] = {}
    for file in files:
        typed |= yaml.load(Path(file).read_bytes(), yaml.BaseLoader) or {}
    for argument in arguments:
        name, _, text = argument.partition("=")
        typed[name] = config[name] if isinstance(config.get(name), list) else text
    # Text is as it was typed, less its quotes, and an empty setting stays empty.
    read_otherwise = [n for n in NAMES if n in typed and not isinstance(config[n], str | None)]
    return dict(config) | {name: typed[name] for name in read_otherwise}
