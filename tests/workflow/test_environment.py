import os
import re
import shutil
import subprocess
import sys
import tomllib

import pytest


def test_the_lock_file_and_the_conda_environment_follow_the_dependencies(root):
    project = tomllib.loads((root / "pyproject.toml").read_text())["project"]
    names = {re.match(r"[\w-]+", line)[0] for line in project["dependencies"]}
    lock, conda = (
        dict(
            re.findall(
                r"([\w-]+)==(\S+)", (root / "envs" / name).read_text().lower().replace("_", "-")
            )
        )
        for name in ("lock.txt", "conda.yaml")
    )
    outside_jobs = {"psutil", "pydantic", "pyyaml", "snakemake", "snakemake-executor-plugin-slurm"}
    assert names <= lock.keys()
    assert conda == {name: lock[name] for name in names - outside_jobs}


FAKE_PYTHON = """#!/bin/sh
[ "$1" = -c ] && exec {real} -c "import sys; sys.version_info = {version}; $2"
echo "chosen: {version}" >&2
exit 9
"""


@pytest.mark.parametrize(
    ("pythons", "compiler", "message"),
    [
        ({"python3": (3, 14, 0), "python3.12": (3, 12, 1)}, True, "chosen: (3, 12, 1)"),
        ({"python3": (3, 11, 9), "python3.13": (3, 13, 0)}, False, "chosen: (3, 11, 9)"),
        ({"python3": (3, 15, 0)}, True, "chosen: (3, 15, 0)"),
        ({"python3": (3, 15, 0)}, False, "needs Python 3.11.4 to 3.13"),
        ({"python3": (3, 10, 0)}, True, "needs Python 3.11.4 to 3.13"),
    ],
)
def test_the_bootstrap_prefers_a_python_with_wheels(root, tmp_path, pythons, compiler, message):
    for tool in ("cat", "cksum", "dirname"):
        (tmp_path / tool).symlink_to(shutil.which(tool))
    programs = pythons | {"cc": None} if compiler else pythons
    for name, version in programs.items():
        (tmp_path / name).write_text(FAKE_PYTHON.format(real=sys.executable, version=version))
        (tmp_path / name).chmod(0o755)
    environment = os.environ | {"PATH": str(tmp_path), "SHIFTPROOF_VENV": str(tmp_path / "venv")}
    answer = subprocess.run(
        [root / "envs/run", "true"], env=environment, capture_output=True, text=True, check=False
    )
    assert message in answer.stderr
