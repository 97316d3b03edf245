"""Where downloads and embeddings are kept."""

import os
from pathlib import Path

from platformdirs import user_cache_path


def cache_folder(name: str) -> Path:
    return Path(os.environ.get("SHIFTPROOF_CACHE") or user_cache_path("shiftproof")) / name
