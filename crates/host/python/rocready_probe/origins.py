"""Finds where a setting got a value other than its stock one."""

from __future__ import annotations

import base64
import functools
import hashlib
import json
import os
import re
import site
import subprocess
import sys
from typing import Any

from .installed import folder_of, names_in

# The variables that set them, by the last part of their names.
VARIABLES = {
    "max_autotune": "TORCHINDUCTOR_MAX_AUTOTUNE",
    "max_autotune_gemm": "TORCHINDUCTOR_MAX_AUTOTUNE_GEMM",
    "max_autotune_pointwise": "TORCHINDUCTOR_MAX_AUTOTUNE_POINTWISE",
    "max_autotune_gemm_backends": "TORCHINDUCTOR_MAX_AUTOTUNE_GEMM_BACKENDS",
    "coordinate_descent_tuning": "TORCHINDUCTOR_COORDINATE_DESCENT_TUNING",
    "cudagraphs": "TORCHINDUCTOR_CUDAGRAPHS",
    "memory_planning": "TORCHINDUCTOR_MEMORY_PLANNING",
    "suppress_errors": "TORCHDYNAMO_SUPPRESS_ERRORS",
    "allow_tf32": "TORCH_ALLOW_TF32_CUBLAS_OVERRIDE",
}
# Other ways to write an assignment to them.
SPELLINGS = {
    "recompile_limit": ["cache_size_limit"],
    "cache_size_limit": ["recompile_limit"],
    "allow_tf32": ["fp32_precision", "set_float32_matmul_precision"],
}
# How far the imports of a start-up file are followed.
MAX_DEPTH = 3


def attribute(settings: dict[str, dict[str, Any]], given_variables: set[str]) -> None:
    """`given_variables` are those that the interpreter was started with; start-up code may have set others."""
    for name, setting in settings.items():
        if setting["value"] != setting["stock"]:
            setting["origin"] = origin(name, setting["value"], given_variables)


def origin(name: str, value: object, given_variables: set[str]) -> dict[str, object]:
    last = name.rsplit(".", 1)[1]
    variable = VARIABLES.get(last, "")
    is_by_variable = explains(variable, value)
    if is_by_variable and variable in given_variables:
        return {"kind": "variable", "name": variable}
    words = [variable] if is_by_variable else [last, *SPELLINGS.get(last, [])]
    if not is_by_variable and bare_values().get(name) == value:
        return in_torch(name, words)
    # The file that runs last has the last word.
    for kind, first in reversed(startup_files()):
        for path in [first, *imported_by(first, MAX_DEPTH)]:
            line = line_with(path, words)
            if line:
                return {"kind": kind, "path": path, "line": line, "through": first if path != first else None}
    return {"kind": "variable", "name": variable} if is_by_variable else {"kind": "unknown"}


def explains(variable: str, value: object) -> bool:
    text = os.environ.get(variable, "")
    if isinstance(value, str):
        return variable in os.environ and text.upper() == value.upper()
    # PyTorch takes any text at all for this one, and only "1" for the others.
    return value is True and (bool(text) if variable == "TORCHDYNAMO_SUPPRESS_ERRORS" else text == "1")


@functools.lru_cache(maxsize=1)
def bare_values() -> dict[str, object]:
    """The settings in an interpreter that has run no start-up code and sees none of their variables."""
    environment = {name: value for name, value in os.environ.items() if name not in VARIABLES.values()}
    environment["TORCH_DEVICE_BACKEND_AUTOLOAD"] = "0"
    results = os.path.abspath("bare-settings.jsonl")
    paths = [*sys.path[1:], os.path.dirname(folder_of("torch") or "")]
    command = [sys.executable, "-S", "-B", "run_probe.py", "bare-settings", results, *paths]
    if subprocess.run(command, env=environment, capture_output=True, check=False).returncode:
        return {}
    return dict(json.loads(text_of(results).splitlines()[0]))


def in_torch(name: str, words: list[str]) -> dict[str, object]:
    folder = folder_of("torch") or ""
    package = name.split(".")[1]
    files = [f"{package}/config.py", f"{package}/__init__.py", "__init__.py"]
    lines = {file: line_with(os.path.join(folder, file), words) for file in files}
    edited = [file for file in files if lines[file] and was_edited(folder, file)]
    file = [*edited, *(file for file in files if os.path.exists(os.path.join(folder, file)))][0]
    return {"kind": "edited-config" if edited else "build", "path": os.path.join(folder, file), "line": lines[file]}


def was_edited(folder: str, file: str) -> bool:
    """By the hash that the installer recorded."""
    parent = os.path.dirname(folder)
    records = (text_of(os.path.join(parent, name, "RECORD")) for name in names_in(parent) if name.startswith("torch-"))
    recorded = re.search(rf"^torch/{re.escape(file)},sha256=([\w-]+)", "\n".join(records), re.MULTILINE)
    with open(os.path.join(folder, file), "rb") as source:
        actual = base64.urlsafe_b64encode(hashlib.sha256(source.read()).digest()).decode().rstrip("=")
    return recorded is not None and recorded[1] != actual


def startup_files() -> list[tuple[str, str]]:
    """In the order that they run."""
    folders = [site.getusersitepackages()] * bool(site.ENABLE_USER_SITE) + site.getsitepackages()
    paths = (os.path.join(folder, name) for folder in folders for name in names_in(folder))
    files = [("pth", path) for path in paths if path.endswith(".pth")]
    return files + [("customize", path) for path in map(file_of, ("sitecustomize", "usercustomize")) if path]


def file_of(module: str) -> str:
    return getattr(sys.modules.get(module), "__file__", None) or ""


def imported_by(path: str, depth: int) -> list[str]:
    """The loaded modules that a file's import statements name, apart from PyTorch's and Python's own."""
    statements = re.findall(r"\b(?:import|from|__import__|import_module)\b[^;\n#]*", text_of(path))
    tops = {word for statement in statements for word in re.findall(r"\w+", statement)} - {"torch", "rocready_probe"}
    files = [file_of(module) for module in sorted(sys.modules) if module.split(".")[0] in tops]
    standard = os.path.dirname(os.__file__)
    files = [file for file in files if file.endswith(".py") and (not file.startswith(standard) or "-packages" in file)]
    # A large package names much of the world, so only a few small hooks are followed further.
    deeper = [found for file in files for found in imported_by(file, depth - 1)] if depth > 1 and len(files) < 5 else []
    return files + deeper


def line_with(path: str, words: list[str]) -> int | None:
    """The last line that assigns to one of the words, calls it, or has it in quotes."""
    word = "|".join(words)
    pattern = re.compile(rf"""\b({word})\s*(:[^=]*)?(=(?!=)|\()|["']([\w.]*\.)?({word})["']""")
    lines = enumerate(text_of(path).split("\n"), 1)
    return max((number for number, line in lines if pattern.search(line.split("#")[0])), default=None)


def text_of(path: str) -> str:
    try:
        with open(path, encoding="utf-8", errors="replace") as file:
            return file.read()
    except OSError:
        return ""
