"""Run the bundled workflow in the current folder. Every argument goes to Snakemake."""

import argparse
import os
import sys
from typing import NoReturn

from shiftproof.workflow.bundle import workflow_folder


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.usage = "shiftproof run [TARGET ...] --cores all [--config NAME=VALUE ...] [...]"
    parser.epilog = f"The settings are listed in {workflow_folder() / 'config.yaml'}"


def run(args: argparse.Namespace) -> NoReturn:
    snakefile = str(workflow_folder() / "Snakefile")
    command = [sys.executable, "-P", "-m", "snakemake", "--snakefile", snakefile, *args.passed_on]
    os.execv(sys.executable, command)
