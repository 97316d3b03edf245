"""Names as they were typed. Snakemake reads `1_2` as 12 and `01` as 1, and YAML `no` as false."""

import re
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
    "backbone",
    "section",
)
"""The settings whose values name a file, a column or a class."""
LISTS = ("drop", "categorical")


def as_typed(
    config: Mapping[str, Any], files: Iterable[Path | str], arguments: Iterable[str]
) -> dict[str, Any]:
    """`config` came from `files` and then from the `NAME=VALUE` arguments of `--config`."""
    in_files: dict[str, Any] = {}
    for file in files:  # JSON is YAML, but for its tabs
        in_files |= yaml.load(Path(file).read_bytes().expandtabs(1), yaml.BaseLoader) or {}
    in_arguments = dict(argument.split("=", 1) for argument in arguments)
    typed = dict(config)
    for name in (name for name in NAMES if config.get(name) is not None):
        if name in in_arguments:
            if not (name in LISTS and isinstance(config[name], list)):
                typed[name] = re.sub(r"""^(['"])(.*)\1$""", r"\2", in_arguments[name])
        elif not isinstance(config[name], str):
            typed[name] = in_files[name]
    return typed
