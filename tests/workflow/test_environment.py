import re
import tomllib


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
