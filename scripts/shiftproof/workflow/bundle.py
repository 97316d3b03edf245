"""Where the Snakefile lies, with config.yaml, paper/ and the archive beside it."""

from pathlib import Path

PACKAGE = Path(__file__).parents[1]


def workflow_folder() -> Path:
    """A wheel holds the workflow inside the package; a checkout, two folders above it."""
    return PACKAGE / "bundle" if (PACKAGE / "bundle").is_dir() else PACKAGE.parents[1]
