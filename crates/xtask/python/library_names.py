"""Reads the Python source in wheels, and prints what ROCm makes of each name. See docs/python-table.md.

Usage: library_names.py WHEEL...

Nothing in a wheel is imported or run. Each line of the output is a qualified name, a tab and a status.
"""

from __future__ import annotations

import ast
import sys
import zipfile
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

Rows = dict[str, str]

# What the names in PyTorch's own conditions are on ROCm. `True` stands for any value that is set.
ON_ROCM: dict[str, bool | None] = {
    "torch.version.hip": True,
    "torch.version.cuda": None,
    "_HAS_CUDA_BINDINGS": False,
    "_cuda_runtime": None,
}
NVIDIA_PACKAGES = ("pynvml", "cuda.bindings", "cupti")
MOSAIC_GPU = ("jax.experimental.mosaic.gpu", "jax.experimental.pallas.mosaic_gpu", "jax._src.pallas.mosaic_gpu")


def is_within(name: str, packages: Iterable[str]) -> bool:
    return any(name == package or name.startswith(package + ".") for package in packages)


@dataclass
class Module:
    name: str
    is_package: bool
    source: bytes

    @cached_property
    def tree(self) -> ast.Module:
        return ast.parse(self.source)

    def statements(self) -> Iterator[ast.stmt]:
        """The statements that run as the module loads, those under `if` and `try` too."""
        waiting: list[ast.AST] = list(reversed(self.tree.body))
        while waiting:
            node = waiting.pop()
            if isinstance(node, (ast.If, ast.Try, ast.ExceptHandler)):
                waiting.extend(reversed(list(ast.iter_child_nodes(node))))
            elif isinstance(node, ast.stmt):
                yield node

    @cached_property
    def functions(self) -> dict[str, ast.FunctionDef]:
        return {node.name: node for node in self.statements() if isinstance(node, ast.FunctionDef)}

    @cached_property
    def classes(self) -> dict[str, ast.ClassDef]:
        return {node.name: node for node in self.statements() if isinstance(node, ast.ClassDef)}

    def imported(self, node: ast.AST) -> Iterator[tuple[str, str]]:
        """Each name that an import statement binds, with the qualified name that it stands for."""
        if isinstance(node, ast.Import):
            yield from ((alias.asname or alias.name, alias.name) for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            parts = self.name.split(".")
            base = parts[: len(parts) + self.is_package - node.level] if node.level else []
            origin = ".".join(base + ([node.module] if node.module else []))
            yield from ((alias.asname or alias.name, f"{origin}.{alias.name}") for alias in node.names)

    def imports(self) -> Iterator[tuple[str, str]]:
        for node in self.statements():
            yield from self.imported(node)


Modules = dict[str, Module]


def read_modules(wheels: list[str]) -> Modules:
    modules: Modules = {}
    for wheel in wheels:
        with zipfile.ZipFile(wheel) as archive:
            for path in archive.namelist():
                stem, _, suffix = path.rpartition(".")
                name = stem.removesuffix("/__init__").replace("/", ".")
                if suffix == "py" or (suffix == "pyi" and name == "torch._C"):
                    modules[name] = Module(name, stem.endswith("/__init__"), archive.read(path))
    return modules


def assigned(statements: Iterable[ast.stmt]) -> Iterator[tuple[str, ast.expr | None]]:
    for node in statements:
        if isinstance(node, (ast.Assign, ast.AnnAssign)):
            targets = node.targets if isinstance(node, ast.Assign) else [node.target]
            yield from ((target.id, node.value) for target in targets if isinstance(target, ast.Name))


def truth_on_rocm(test: ast.expr) -> bool | None:
    """Whether a condition holds on ROCm, or None if the vendor does not decide it."""
    if isinstance(test, ast.UnaryOp) and isinstance(test.op, ast.Not):
        inner = truth_on_rocm(test.operand)
        return None if inner is None else not inner
    if isinstance(test, ast.BoolOp):
        decisive = isinstance(test.op, ast.Or)
        truths = [truth_on_rocm(operand) for operand in test.values]
        if decisive in truths:
            return decisive
        return None if None in truths else not decisive
    for name, value in ON_ROCM.items():
        forms = {name: bool(value), f"{name} is None": value is None, f"{name} is not None": value is not None}
        if ast.unparse(test) in forms:
            return forms[ast.unparse(test)]
    return None


def fails_on_rocm(module: Module, body: list[ast.stmt], callers: frozenset[str] = frozenset()) -> bool:
    """Whether a function's body, on the path that ROCm takes, refuses the vendor or imports NVIDIA's bindings."""
    waiting = [(node, False) for node in reversed(body)]
    while waiting:
        node, is_vendor_branch = waiting.pop()
        if isinstance(node, ast.If):
            holds = truth_on_rocm(node.test)
            if holds is not None:
                waiting.extend((inner, True) for inner in reversed(node.body if holds else node.orelse))
            elif any(isinstance(inner, ast.Return) for inner in ast.walk(node)):
                return False
        elif isinstance(node, ast.Try):
            if all(isinstance(handler.body[-1], ast.Raise) for handler in node.handlers):
                waiting.extend((inner, is_vendor_branch) for inner in reversed(node.body))
        elif isinstance(node, ast.Raise):
            return is_vendor_branch
        elif any(is_within(origin, NVIDIA_PACKAGES) for _, origin in module.imported(node)):
            return True
        elif isinstance(node, (ast.Expr, ast.Assign, ast.Return)):
            called = ast.unparse(node.value.func) if isinstance(node.value, ast.Call) else ""
            if called in module.functions and called not in callers:
                if fails_on_rocm(module, module.functions[called].body, callers | {called}):
                    return True
            if isinstance(node, ast.Return):
                return False
    return False


def torch_rows(modules: Modules) -> Rows:
    """The members of `torch.cuda` and `torch.backends.cudnn`, and the properties of a device."""
    chosen = [module for module in modules.values() if is_within(module.name, ["torch.cuda", "torch.backends.cudnn"])]
    rows: Rows = {}
    for module in chosen:
        members = {name: "works" for name, _ in assigned(module.statements())}
        # C++ adds some members as the module loads, such as `FloatTensor`.
        exported = dict(assigned(module.statements())).get("__all__")
        if isinstance(exported, ast.List):
            members.update({str(item.value): "works" for item in exported.elts if isinstance(item, ast.Constant)})
        for name, function in module.functions.items():
            members[name] = "nvidia" if fails_on_rocm(module, function.body) else "works"
        for name, definition in module.classes.items():
            methods = [node for node in definition.body if isinstance(node, ast.FunctionDef)]
            failing = [method.name for method in methods if fails_on_rocm(module, method.body)]
            members[name] = "nvidia" if "__init__" in failing else "works"
            if "__init__" not in failing:
                members.update({f"{name}.{method}": "nvidia" for method in failing})
            # An instance of such a class stands in for the module, so that its settings can be properties.
            if "PropModule" in map(ast.unparse, definition.bases):
                members.update({setting: "works" for setting, _ in assigned(definition.body)})
        rows.update({f"{module.name}.{name}": status for name, status in members.items() if not name.endswith("__")})
    # A name may be passed on twice, as from `torch.cuda.amp.grad_scaler`.
    for module in chosen * 2:
        for name, origin in module.imports():
            if name == "*":
                prefix = origin.removesuffix("*")
                public = {row.removeprefix(prefix): status for row, status in rows.items() if row.startswith(prefix)}
                rows.update({f"{module.name}.{row}": status for row, status in public.items() if row[0] != "_"})
            elif origin in rows and (module.is_package or not module.functions):
                rows[f"{module.name}.{name}"] = rows[origin]
    rows.update({module.name: "module" for module in chosen})
    # What is private may change in any release, so the table does not vouch for it.
    rows = {name: status for name, status in rows.items() if "._" not in name or status == "nvidia"}
    properties = modules["torch._C"].classes["_CudaDeviceProperties"]
    rows.update({f"torch.cuda._CudaDeviceProperties.{name}": "works" for name, _ in assigned(properties.body)})
    return rows


def triton_rows(modules: Modules) -> Rows:
    """Every module, and each function of `libdevice` by whether AMD's back end defines it."""
    rows: Rows = {}
    for name in (name for name in modules if is_within(name, ["triton"])):
        package, _, last = name.rpartition(".")
        if not {"nvidia", "cuda"} & set(package.split(".")):
            rows[name] = "nvidia" if last in ("nvidia", "cuda") else "module"
    neutral = "triton.language.extra.libdevice"
    for_amd = modules["triton.language.extra.hip.libdevice"].functions
    rows.update({f"{neutral}.{name}": "nvidia" for name in modules[neutral].functions})
    rows.update({f"{neutral}.{name}": "works" for name in for_amd})
    return rows


def lowering_platforms(module: Module) -> set[str]:
    calls = (node for node in ast.walk(module.tree) if isinstance(node, ast.Call))
    lowerings = (call for call in calls if ast.unparse(call.func).endswith("register_lowering"))
    keywords = (keyword for call in lowerings for keyword in call.keywords if keyword.arg == "platform")
    return {str(keyword.value.value) for keyword in keywords if isinstance(keyword.value, ast.Constant)}


def jax_rows(modules: Modules) -> Rows:
    """Mosaic GPU, the kernels that JAX ships for it, and the cuDNN operations that have no lowering for ROCm."""
    rows: Rows = {name: "nvidia" for name in MOSAIC_GPU if name in modules}
    for module in modules.values():
        if is_within(module.name, ["jax.experimental.pallas.ops.gpu"]):
            if any(is_within(origin, MOSAIC_GPU) for _, origin in module.imports()):
                rows[module.name] = "nvidia"
        elif is_within(module.name, ["jax._src.cudnn"]) and lowering_platforms(module) == {"cuda"}:
            rows[module.name] = "nvidia"
    return rows


def flax_rows(modules: Modules) -> Rows:
    """Flax's FP8 layers, by the format that each uses by default."""
    module = modules["flax.linen.fp8_ops"]
    formats: Rows = {}
    for name, definition in module.classes.items():
        dtype = dict(assigned(definition.body)).get("e4m3_dtype")
        inherited = [formats[base] for base in map(ast.unparse, definition.bases) if base in formats]
        if dtype is not None:
            formats[name] = "fnuz" if ast.unparse(dtype).endswith("fnuz") else "ocp"
        elif inherited:
            formats[name] = inherited[0]
    for name, value in assigned(module.statements()):
        if isinstance(value, ast.Name) and value.id in formats:
            formats[name] = formats[value.id]
    rows = {f"{module.name}.{name}": status for name, status in formats.items()}
    rows.update(
        {f"flax.linen.{name}": rows[origin] for name, origin in modules["flax.linen"].imports() if origin in rows}
    )
    return rows


def main() -> None:
    modules = read_modules(sys.argv[1:])
    for package, rows in [("torch", torch_rows), ("triton", triton_rows), ("jax", jax_rows), ("flax", flax_rows)]:
        if package in modules:
            for name, status in rows(modules).items():
                print(name, status, sep="\t")


if __name__ == "__main__":
    main()
