"""A program: run a user's file, then print its `sys.path` and each Python file that ran."""

import json
import runpy
import sys
from pathlib import Path
from types import ModuleType


def main(file: str, source: str) -> None:
    ran: dict[str, None] = {}

    def note(event: str, arguments: tuple[object, ...]) -> None:
        if event == "exec":
            ran[getattr(arguments[0], "co_filename", "")] = None

    sys.dont_write_bytecode = True
    sys.path[:0] = [source, str(Path(file).parent), str(Path.cwd())]
    sys.addaudithook(note)
    try:
        runpy.run_path(file)
    finally:  # an error in the file is for its job to report
        modules = [(name, m) for name, m in sys.modules.items() if type(m) is ModuleType]
        names = {vars(module).get("__file__"): name for name, module in modules}
        paths = [path for path in ran if path.endswith(".py")]
        files = [(names.get(path) or f"ran_{Path(path).stem}", path) for path in paths]
        print("\n" + json.dumps([sys.path, files]))


if __name__ == "__main__":
    main(*sys.argv[1:])
