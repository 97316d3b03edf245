"""A user's table, loss and network, through `shiftproof run` from an installed wheel."""

import os
import re
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

MAJORITY, MINORITY = "=1+1", r"50%_a&b \input{x} $x 犬"


def python(*arguments, **options):
    command = [sys.executable, *map(str, arguments)]
    answer = subprocess.run(command, capture_output=True, text=True, check=False, **options)
    assert answer.returncode == 0, answer.stderr[-4000:]


@pytest.fixture(scope="module")
def results(tmp_path_factory, root):
    folder = tmp_path_factory.mktemp("own")
    python("-m", "hatchling", "build", "--target=wheel", f"--directory={folder}", cwd=root)
    python("-m", "zipfile", "--extract", next(folder.glob("*.whl")), folder / "site")
    generator = np.random.default_rng(0)
    frame = pd.DataFrame(generator.normal(size=(1500, 3)), columns=["a", "b#", "c"])
    frame["it's $(id)"] = np.where(generator.random(1500) < 0.2, MINORITY, MAJORITY)
    frame.to_csv(folder / "shuffled labels.csv", sep=";", decimal=",")
    mine = root / "examples/my_methods.py"
    settings = ["preset=smoke", "dataset=shuffled labels.csv", "label=It's $(id)"]
    (folder / "wild.py").write_text(
        "def wild(logits, batch):\n    return logits.sum() * 1e38 * 1e38"
    )
    settings += [f"methods={mine}:weighted_hinge,wild.py:wild", f"network={mine}:one_hidden_layer"]
    program = "from shiftproof.cli.main import main; main()"
    environment = os.environ | {"PYTHONPATH": str(folder / "site")}
    python("-c", program, "run", "--cores=2", "--config", *settings, cwd=folder, env=environment)
    assert "site/shiftproof/bundle" in next(folder.glob(".snakemake/log/*")).read_text()
    (built,) = (folder / "results").iterdir()
    return built


def test_with_shuffled_labels_the_report_cannot_tell(results, pdf_text):
    text = pdf_text(results / "appendix.pdf")
    assert text.count("The data cannot tell") == 3
    assert "Another kind of model" in text
    assert not re.search(r"\b(cats?|dogs?|CIFAR)\b", text)


def test_names_stay_text(results, pdf_text):
    text = pdf_text(results / "appendix.pdf").replace(" ", "")
    assert "=1+1" in text
    assert r"50%_a&b\input{x}$x[U+72AC]" in text
    assert "data,majority,'=1+1" in (results / "tables/provenance.csv").read_text()


def test_the_users_loss_stands_beside_the_baselines(results):
    methods = pd.read_csv(results / "tables/methods.csv", index_col="method")["description"]
    assert list(methods.index) == [
        "weighted_hinge",
        "wild",
        "undersample",
        "logistic_regression",
        "gradient_boosting",
    ]
    assert methods["weighted_hinge"] == "Importance-weighted hinge loss."


def test_a_loss_that_diverges_is_reported_and_left_out(results, pdf_text):
    assert "wild diverged in 8 of its runs" in pdf_text(results / "appendix.pdf")
    assert set(pd.read_csv(results / "tables/diverged.csv")["method"]) == {"wild"}
    assert "wild" not in set(pd.read_csv(results / "tables/summary.csv")["method"])


def test_the_manual_shows_the_example_that_ran(root):
    example = (root / "examples/my_methods.py").read_text()
    assert example in (root / "docs/extending.md").read_text()
    assert len(example.splitlines()) <= 15
