"""Fails the test in which a kernel went wrong, and closes the run with what ran, what did not, and what was skipped."""

from __future__ import annotations

import json
import linecache
import os
import re
import sys
from collections.abc import Generator
from typing import Any

import pytest

from . import kernels, lines, run

NAMES_AMD = re.compile(r"(?<![a-z])(rocm|hip|amd|gfx\d+\w*|mi\d{3}\w*|cdna|rdna)(?![a-z])", re.I)
# How many names a list shows without -v.
SHOWN = 20
seen_bytes = 0


def pytest_configure(config: Any) -> None:
    run.captures().touch()


def new_faults() -> str:
    global seen_bytes
    backend = sys.modules.get(f"{__package__}.backend")
    if backend is None or not backend.started_in:
        return ""
    backend.library.rocready_settle()
    reports = run.faults().read_bytes()[seen_bytes:]
    seen_bytes += len(reports)
    return reports.decode(errors="replace")


def watched() -> Generator[None, object, object]:
    """A fault fails the test even if its exception was caught. Only a kernel's own `assert` may be expected."""
    __tracebackhide__ = True
    try:
        result = yield
    except BaseException as error:
        reports = new_faults()
        if reports and isinstance(error, RuntimeError) and str(error).startswith("rocready mock"):
            error.args = (lines.in_own_sources(str(error)),)
        elif reports:
            raise RuntimeError(f"rocready mock: {lines.in_own_sources(reports)}") from error
        raise
    was_raised = run.faults().exists() and not sys.modules[f"{__package__}.backend"].library.rocready_settle()
    reports = new_faults()
    is_expected = was_raised and all("trap" in line for line in reports.splitlines() if not line.startswith(" "))
    if reports and not is_expected:
        pytest.fail(f"rocready mock: {lines.in_own_sources(reports)}", pytrace=False)
    return result


@pytest.hookimpl(wrapper=True)
def pytest_runtest_setup() -> Generator[None, object, object]:
    return (yield from watched())


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call() -> Generator[None, object, object]:
    return (yield from watched())


@pytest.hookimpl(wrapper=True)
def pytest_runtest_teardown() -> Generator[None, object, object]:
    return (yield from watched())


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item: Any) -> Generator[None, Any, object]:
    report = yield
    if report.skipped and isinstance(report.longrepr, tuple):
        file, line, reason = report.longrepr
        report.is_about_amd = is_about_amd(file, line, reason, is_marked=report.when == "setup")
    return report


def is_about_amd(file: str, line: int, reason: str, is_marked: bool) -> bool:
    """By the reason, or else by the decorators from that line on, or the condition above the call of `skip`."""
    text = linecache.getlines(file)
    if is_marked:
        decorators = "".join(text[line - 1 : line + 40]).split("def ")[0].split("@")
        around = [decorator for decorator in decorators if "skip" in decorator.split("(")[0].lower()]
    else:
        around = [above for above in text[max(line - 4, 0) : line] if above.lstrip().startswith(("if ", "elif "))][-1:]
    return bool(NAMES_AMD.search(" ".join([reason, *around])))


def skipped_on_rocm(reports: list[Any]) -> list[str]:
    skips = [(it, it.longrepr[2].removeprefix("Skipped: ")) for it in reports if isinstance(it.longrepr, tuple)]
    return [f"{it.nodeid}: {reason}" for it, reason in skips if getattr(it, "is_about_amd", NAMES_AMD.search(reason))]


def pytest_terminal_summary(terminalreporter: Any, config: Any) -> None:
    if not run.DEVICE.exists():
        return
    launched = sorted({kernels.plain_name(name) for name in run.lines(run.KERNELS)})
    idle = {name: place for name, place in kernels.defined(config.rootpath).items() if name not in launched}
    skipped = skipped_on_rocm(terminalreporter.stats.get("skipped", []))
    lists = {
        "Kernels that ran": launched,
        "Kernels in the project that no test launched": [f"{name} ({place})" for name, place in idle.items()],
        "Tests that skipped themselves on ROCm": skipped,
        "Triton configurations that AMD's back end refused": run.lines(run.REFUSED),
    }
    terminalreporter.section("rocready mock")
    terminalreporter.line(run.DEVICE.read_text(encoding="utf-8"))
    for title, items in lists.items():
        shown = items if config.get_verbosity() > 0 else items[:SHOWN]
        terminalreporter.line(f"{title}: {len(items) or 'none'}")
        for item in shown:
            terminalreporter.line("  " + "".join(letter if letter.isprintable() else " " for letter in item))
        if len(shown) < len(items):
            terminalreporter.line(f"  and {len(items) - len(shown)} more, which -v shows")
    if "ROCREADY_SUMMARY" in os.environ:
        summary = {"kernels_not_run": list(idle), "tests_skipped": skipped, "refused": run.lines(run.REFUSED)}
        with open(os.environ["ROCREADY_SUMMARY"], "a", encoding="utf-8") as file:
            print(json.dumps(summary), file=file)
