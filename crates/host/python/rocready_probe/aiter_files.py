"""AITER's kernels and functions, and the calls that other packages make to them. Nothing is imported."""

from __future__ import annotations

import ast
import functools
import gc
import os
import re
from pathlib import Path
from typing import Iterator

from .installed import folder_of

CALLERS = ("vllm", "sglang", "flash_attn", "xformers", "transformers", "diffusers", "transformer_engine", "atom")
BEST_KNOWN = ("flash_attn_func", "flash_attn_varlen_func", "flash_attn_fp8_pertensor_func", "gemm_a8w8_ASM", "rms_norm")
# Any other decorator may change what a function takes.
TRANSPARENT_DECORATORS = {"compile_ops", "torch_compile_guard", "lru_cache", "cache"}
IMPORTS_AITER = re.compile(rb"(import|from) aiter\b")
MAX_REEXPORTS = 4
MAX_BAD_CALLS = 50


def describe() -> dict[str, object]:
    # Syntax trees have no cycles, and looking for some would take most of the time.
    gc.disable()
    folder = Path(folder_of("aiter") or "")
    functions = {name: resolve("aiter", name, MAX_REEXPORTS) for name in BEST_KNOWN}
    calls = [call for package in CALLERS for call in calls_in(package)]
    return {
        "folder": str(folder),
        "gemm_kernels": gemm_kernels(folder),
        "signatures": {name: [a.arg for a in f.args.args + f.args.kwonlyargs] for name, f in functions.items() if f},
        "calls": len(calls),
        "bad_calls": [f"{place}: {fault}" for place, fault in calls if fault][:MAX_BAD_CALLS],
    }


def gemm_kernels(folder: Path) -> dict[str, int] | None:
    homes = [Path(os.environ.get("AITER_META_DIR", os.devnull)), folder.parent / "aiter_meta", folder.parent]
    for home in homes:
        if (home / "hsa").is_dir():
            return {gpu.name: sum(is_gemm(gpu, file) for file in gpu.rglob("*.co")) for gpu in home.glob("hsa/gfx*")}
    return None


def is_gemm(gpu: Path, file: Path) -> bool:
    # Attention and mixture-of-experts kernels have "gemm" further on in their names.
    if "gemm" not in file.relative_to(gpu).parts[0].split("_")[0].lower():
        return False
    try:
        with file.open("rb") as code:
            return code.read(4) == b"\x7fELF"
    except OSError:
        return False


def parse(path: Path, only_callers: bool = False) -> ast.Module | None:
    try:
        source = path.read_bytes()
        return ast.parse(source) if not only_callers or (b" aiter" in source and IMPORTS_AITER.search(source)) else None
    except (OSError, SyntaxError, ValueError, RecursionError):
        return None


@functools.lru_cache(maxsize=4096)
def module_named(name: str) -> tuple[list[ast.stmt], str]:
    """Its statements, also those under `if` and `try`, and the package that its relative imports start from."""
    path = Path(folder_of("aiter") or "").joinpath(*name.split(".")[1:])
    package = parse(path / "__init__.py")
    tree = package or parse(path.with_suffix(".py"))
    return list(flattened(tree.body if tree else [])), name if package else name.rpartition(".")[0]


def flattened(body: list[ast.stmt]) -> Iterator[ast.stmt]:
    for statement in body:
        if isinstance(statement, (ast.If, ast.Try)):
            yield from flattened(statement.body + statement.orelse)
        else:
            yield statement


@functools.lru_cache(maxsize=65536)
def resolve(module: str, name: str, depth: int) -> ast.FunctionDef | None:
    """The definition that `module.name` ends up as, if it is a plain function."""
    statements, package = module_named(module)
    for statement in reversed(statements):
        if isinstance(statement, ast.FunctionDef) and statement.name == name:
            decorators = {dotted(d.func if isinstance(d, ast.Call) else d)[-1] for d in statement.decorator_list}
            return statement if decorators <= TRANSPARENT_DECORATORS else None
        if isinstance(statement, ast.Assign) and [name] in map(dotted, statement.targets):
            return None
        if isinstance(statement, ast.ImportFrom) and depth:
            base = package.rsplit(".", statement.level - 1)[0] if statement.level else ""
            source = ".".join(filter(None, [base, statement.module]))
            for alias in statement.names:
                if source.split(".")[0] == "aiter" and (alias.asname or alias.name) in ("*", name):
                    found = resolve(source, name if alias.name == "*" else alias.name, depth - 1)
                    if found or alias.name != "*":
                        return found
    return None


def dotted(node: ast.expr) -> list[str]:
    if isinstance(node, ast.Attribute):
        return [*dotted(node.value), node.attr]
    return [node.id if isinstance(node, ast.Name) else ""]


def calls_in(package: str) -> Iterator[tuple[str, str]]:
    """The place of each call to a function of AITER's, and what is wrong with it, if anything."""
    folder = folder_of(package)
    for path in sorted(Path(folder).rglob("*.py")) if folder else []:
        tree = parse(path, only_callers=True)
        if not tree:
            continue
        nodes = list(ast.walk(tree))
        meanings = names_bound(nodes)
        # A call that is ready for a TypeError is trying out which version it has.
        tried = [range(n.lineno, (n.end_lineno or 0) + 1) for n in nodes if isinstance(n, ast.Try) and n.handlers]
        for call in sorted((node for node in nodes if isinstance(node, ast.Call)), key=lambda call: call.lineno):
            first, *rest = dotted(call.func)
            full, *others = meanings.get(first, {""})
            if others or full.split(".")[0] != "aiter" or any(call.lineno in lines for lines in tried):
                continue
            module, _, name = ".".join([full, *rest]).rpartition(".")
            function = resolve(module, name, MAX_REEXPORTS) if module else None
            if function:
                fault = refusal(call, function.args)
                place = f"{package}/{path.relative_to(folder or '').as_posix()}:{call.lineno}"
                yield place, fault and f"{module}.{name}() {fault}"


def names_bound(nodes: list[ast.AST]) -> dict[str, set[str]]:
    """All that each name may stand for anywhere in a file; "" for what is not imported."""
    bound: list[tuple[str, str]] = []
    methods = {id(member) for node in nodes if isinstance(node, ast.ClassDef) for member in node.body}
    for node in nodes:
        if isinstance(node, ast.Import):
            tops = [(alias, alias.name.split(".")[0]) for alias in node.names]
            bound += [(alias.asname, alias.name) if alias.asname else (top, top) for alias, top in tops]
        elif isinstance(node, ast.ImportFrom):
            source = "." * node.level + (node.module or "")
            bound += [(alias.asname or alias.name, f"{source}.{alias.name}") for alias in node.names]
        elif isinstance(node, ast.Assign) and not isinstance(node.value, ast.Constant):
            bound += [(target.id, "") for target in node.targets if isinstance(target, ast.Name)]
        elif isinstance(node, ast.arg):
            bound.append((node.arg, ""))
        elif isinstance(node, ast.FunctionDef) and id(node) not in methods:
            bound.append((node.name, ""))
    meanings: dict[str, set[str]] = {}
    for name, meaning in bound:
        meanings.setdefault(name, set()).add(meaning)
    return meanings


def refusal(call: ast.Call, takes: ast.arguments) -> str:
    positional = [argument.arg for argument in takes.posonlyargs + takes.args]
    keywords = [keyword.arg for keyword in call.keywords]
    unknown = [k for k in keywords if k and k not in positional + [argument.arg for argument in takes.kwonlyargs]]
    if unknown and not takes.kwarg:
        return f"takes no argument {unknown[0]}"
    if any(isinstance(argument, ast.Starred) for argument in call.args):
        return ""
    if len(call.args) > len(positional) and not takes.vararg:
        return f"is given {len(call.args)} arguments, and takes {len(positional)}"
    required = positional[len(call.args) : len(positional) - len(takes.defaults)]
    required += [argument.arg for argument, default in zip(takes.kwonlyargs, takes.kw_defaults) if default is None]
    missing = [name for name in required if name not in keywords]
    return f"needs the argument {missing[0]}" if missing and None not in keywords else ""
