"""Runs one step of `rocready doctor` in the user's interpreter: run_probe.py STEP RESULTS [ARGUMENT...]

RESULTS gets a JSON object a line, each as soon as it is known, so a hang or a crash loses only what follows it.
"""

from __future__ import annotations

import json
import os
import sys


def main(step: str, results: str, *arguments: str) -> None:
    def emit(**facts: object) -> None:
        with open(results, "a", encoding="utf-8") as file:
            # Bytes of a path that are no UTF-8 would be no JSON either.
            file.write(json.dumps(facts, default=repr, ensure_ascii=False).encode(errors="replace").decode() + "\n")

    here = os.path.dirname(os.path.abspath(__file__))
    sys.path.insert(0, here)
    # Whatever a library drops in the working folder is thrown away.
    os.chdir(here)
    if sys.platform != "win32":
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))

    if step == "inspect":
        from rocready_probe import installed

        installed.describe(emit, given_variables=set(arguments))
    elif step == "bare-settings":
        sys.path[1:] = arguments
        from rocready_probe import settings

        emit(**settings.values())
    elif step == "aiter":
        from rocready_probe import aiter_files

        emit(aiter=aiter_files.describe())
    else:
        from rocready_probe import gpu

        gpu.run(step, emit)
    emit(finished=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
