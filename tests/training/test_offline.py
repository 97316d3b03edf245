"""The command for a machine without Snakemake, with only torch and numpy to import."""

import json
import os
import subprocess
import sys
import tarfile
from dataclasses import asdict, replace

import pytest

from shiftproof.errors import CheckError
from shiftproof.keys.code import Code
from shiftproof.training import selftest
from shiftproof.training.registry import code_parts
from shiftproof.training.selftest import PLAN, SIZE
from shiftproof.training.worklist import Worklist

ABSENT = "pandas scipy sklearn snakemake pydantic torchvision matplotlib polars yaml tqdm"
LOSS = "def loss(logits, batch):\n    return (batch.weight * logits[:, 0].square()).mean()\n"


@pytest.fixture
def plans(data, tmp_path):
    """By method and then by seed, as the workflow lists them."""
    (tmp_path / "mine.py").write_text(LOSS)
    data.prepared.save(tmp_path / "data.npz", key="planned")
    methods = "iw_ce", f"{tmp_path}/mine.py:loss"
    plans = [replace(PLAN, method=m, seed=seed, sizes=[SIZE]) for m in methods for seed in (0, 1)]
    plans = [replace(p, code_hash=Code(*code_parts(p)).hash, data_key="planned") for p in plans]
    bundle = {"commit": "abc", "data": "data.npz", "jobs": list(map(asdict, plans))}
    (tmp_path / "plan.json").write_text(json.dumps(bundle))
    return plans


@pytest.fixture
def offline(tmp_path):
    program = f"import sys; sys.modules.update(dict.fromkeys({ABSENT.split()}));"
    program += "import runpy; runpy.run_module('shiftproof.training.offline', run_name='__main__')"

    def run(*options):
        command = [sys.executable, "-c", program, "plan.json", *options]
        environment = os.environ | {"CUDA_VISIBLE_DEVICES": ""}
        return subprocess.run(
            command, cwd=tmp_path, env=environment, capture_output=True, text=True, check=False
        )

    return run


def test_it_goes_on_seed_by_seed_and_exports(plans, offline, tmp_path):
    assert "0 of 4 jobs" in offline("--minutes=0").stdout
    assert "1 of 4 jobs" in offline("--seeds=1", "--methods=loss").stdout
    next(tmp_path.glob("records/*.npy")).write_bytes(b"")
    *finished, last = offline("--export=out.tar.gz").stdout.splitlines()
    jobs = ["iw_ce, seed 0", "loss, seed 0", "iw_ce, seed 1", "loss, seed 1"]
    assert (finished, last) == ([f"{job}: finished" for job in jobs], "4 of 4 jobs are finished")
    with tarfile.open(tmp_path / "out.tar.gz") as archive:
        kinds = "json", "npy", "validation.npz"
        assert set(archive.getnames()) == {f"records/{p.name}.{k}" for p in plans for k in kinds}


def test_other_code_or_data_than_was_planned_is_refused(plans, offline, data, tmp_path):
    (tmp_path / "mine.py").write_text(LOSS.replace("square", "abs"))
    assert offline().stderr.startswith("shiftproof: the code of loss has changed")
    data.prepared.save(tmp_path / "data.npz", key="another")
    assert "data.npz is not the planned data" in offline("--methods=iw_ce").stderr
    assert not list(tmp_path.glob("records/*.json"))


def test_the_self_test_runs_once_and_leaves_a_report_only_if_it_passes(
    plans, data, tmp_path, monkeypatch
):
    def failing(_):
        yield "the first check"
        raise AssertionError("the weights differ")

    work = Worklist(tmp_path, plans, tmp_path / "out.tar.gz")
    monkeypatch.setattr(selftest, "timing", lambda: "a timing")
    monkeypatch.setattr(selftest, "checks", failing)
    with pytest.raises(CheckError, match=r"failed after 'ok: the first check': the weights differ"):
        work.check_device(data.device)
    assert not list(tmp_path.glob("self-test*"))
    monkeypatch.setattr(selftest, "checks", lambda _: ["a check"])
    work.check_device(data.device)
    monkeypatch.setattr(selftest, "checks", failing)
    work.check_device(data.device)
    work.export()
    with tarfile.open(tmp_path / "out.tar.gz") as archive:
        (report,) = archive.getmembers()
        assert archive.extractfile(report).read().endswith(b"ok: a check\na timing\n")
