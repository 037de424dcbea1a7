"""Prints where this interpreter looks for packages. Under -I -S, importing `site` runs no .pth file and no hook."""

import json
import os
import platform
import site
import sys


def settings_of(prefix: str) -> "dict[str, str]":
    with open(os.path.join(prefix, "pyvenv.cfg"), encoding="utf-8") as file:
        pairs = (line.partition("=") for line in file)
        return {key.strip().lower(): value.strip() for key, _, value in pairs}


def site_folders() -> "list[str]":
    folders = [folder for folder in os.environ.get("PYTHONPATH", "").split(os.pathsep) if os.path.isabs(folder)]
    beside = os.path.dirname(os.path.abspath(sys.executable))
    prefix = os.path.dirname(beside)
    marked = [folder for folder in (beside, prefix) if os.path.isfile(os.path.join(folder, "pyvenv.cfg"))]
    if marked:
        # Before Python 3.14, -S also keeps the interpreter from noticing its virtual environment.
        sys.prefix = sys.exec_prefix = prefix
        folders += site.getsitepackages([prefix])
        if settings_of(marked[0]).get("include-system-site-packages", "true").lower() != "true":
            return folders
    if not os.environ.get("PYTHONNOUSERSITE"):
        folders.append(site.getusersitepackages())
    return folders + site.getsitepackages([sys.base_prefix, sys.base_exec_prefix])


MARKERS = {
    "python_version": ".".join(platform.python_version_tuple()[:2]),
    "python_full_version": platform.python_version(),
    "os_name": os.name,
    "sys_platform": sys.platform,
    "platform_system": platform.system(),
    "platform_machine": platform.machine(),
    "platform_python_implementation": platform.python_implementation(),
    "implementation_name": sys.implementation.name,
}
print(json.dumps({"folders": site_folders(), "markers": MARKERS}))
