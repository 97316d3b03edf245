import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import settings

ROOT = Path(__file__).parents[1]

# Tests run side by side, so each process keeps to one thread, as the workflow's jobs do.
os.environ["OMP_NUM_THREADS"] = "1"

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def process_is_left_as_it_was():
    """Only a job's own process may flush denormals to zero, which would upset later tests."""
    yield
    smallest = sys.float_info.min
    assert smallest / 4 > 0


@pytest.fixture(scope="session")
def root():
    return ROOT


@pytest.fixture(scope="session")
def cifar():
    """The real batches, from the cache or the workflow's own sources."""
    from shiftproof.data.cifar import fetch

    return fetch()


@pytest.fixture(scope="session")
def copy_project():
    def copy(target):
        for name in ("rules", "scripts", "paper", "envs", "results/archive"):
            shutil.copytree(ROOT / name, target / name, ignore=shutil.ignore_patterns("*.pyc"))
        for name in ("Snakefile", "config.yaml"):
            shutil.copy(ROOT / name, target)
        return target

    return copy


@pytest.fixture(scope="session")
def snakemake():
    """Run Snakemake in a folder, and return what it printed."""

    def run(folder, *arguments, succeeds=True, env=None):
        answer = subprocess.run(
            [sys.executable, "-m", "snakemake", "--cores=2", *map(str, arguments)],
            cwd=folder,
            env=os.environ | (env or {}),
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            check=False,
        )
        assert (answer.returncode == 0) == succeeds, answer.stdout[-4000:]
        return answer.stdout

    return run


@pytest.fixture(scope="session")
def pdf_text():
    from pypdf import PdfReader

    def read(path):
        return " ".join(" ".join(page.extract_text() for page in PdfReader(path).pages).split())

    return read
