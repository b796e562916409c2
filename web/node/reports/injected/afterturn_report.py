"""A pytest plugin that writes one process's results beside this file, as report.cts does."""

import json
import os
import re
import sys
import time

import pytest

FOLDER = os.path.dirname(os.path.abspath(__file__))
ERROR_CHARACTERS = 20000
LIBRARY = re.compile(r"site-packages|/lib/python\d")
running = []


def restore_environment():
    """Undoes our additions, so that a runner started by a test is left alone."""
    with open(os.path.join(FOLDER, "environment.json"), encoding="utf-8") as file:
        additions = json.load(file)
    for name, addition in additions.items():
        rest = os.environ.get(name, "").replace(addition, "", 1)
        if rest:
            os.environ[name] = rest
        else:
            os.environ.pop(name, None)
    sys.path[:] = [entry for entry in sys.path if entry != FOLDER]


def describe(report):
    """The failing lines and their locations, without the source that leads up to them."""
    lines = []
    entries = getattr(getattr(report.longrepr, "reprtraceback", None), "reprentries", [])
    for entry in entries:
        place = getattr(entry, "reprfileloc", None)
        source = list(getattr(entry, "lines", []))
        if place and not LIBRARY.search(str(place.path)):
            lines.append("{}:{}".format(place.path, place.lineno))
            lines += [line for line in source if line.startswith(">")]
        lines += [line for line in source if line.startswith("E ")]
    if not any(line.startswith("E ") for line in lines):
        # An error in collection, for one, comes only as text.
        lines = report.longreprtext.splitlines()
        lines = [line for line in lines if re.match(r"E |\S+:\d+: ", line)] or lines
    return "\n".join(lines)[:ERROR_CHARACTERS]


def split(nodeid):
    """A test's file, and its name after those of its classes. A parameter may hold "::" too."""
    path, _, rest = nodeid.partition("::")
    base, bracket, parameters = rest.partition("[")
    names = base.split("::") if base else []
    if names:
        names[-1] += bracket + parameters
    return path, names


def pytest_collection_modifyitems(items):
    with open(os.path.join(FOLDER, "selection.json"), encoding="utf-8") as file:
        selection = json.load(file)
    if selection:
        names = set(selection["names"])
        items[:] = [item for item in items if " > ".join(split(item.nodeid)[1]) in names] or items


class Reporter:
    def __init__(self, root):
        self.root = root
        self.results = {}
        name = "{}-{}.pytest.jsonl".format(time.monotonic_ns(), os.getpid())
        self.file = open(os.path.join(FOLDER, name), "w", encoding="utf-8")

    def record(self, report, outcome):
        path, names = split(report.nodeid)
        result = {"file": os.path.join(self.root, path), "names": names, "outcome": outcome}
        if outcome == "failed":
            result["error"] = describe(report)
        # Of setup, call and teardown, the first failure stands.
        if self.results.get(report.nodeid, {}).get("outcome") != "failed":
            self.results[report.nodeid] = result

    def pytest_collectreport(self, report):
        if not report.passed:
            self.record(report, report.outcome)

    def pytest_runtest_logreport(self, report):
        if report.failed or report.skipped:
            self.record(report, report.outcome)
        elif report.passed and report.when == "call":
            self.record(report, "skipped" if hasattr(report, "wasxfail") else "passed")

    def pytest_unconfigure(self):
        running.clear()
        try:
            with self.file:
                for value in [*self.results.values(), "end"]:
                    self.file.write(json.dumps(value) + "\n")
        except OSError:
            pass  # The reader finds the report unfinished, and says so.


@pytest.hookimpl(tryfirst=True)
def pytest_configure(config):
    # A worker of pytest-xdist sends its results to the process that started it.
    if running or hasattr(config, "workerinput") or "CARGO_MANIFEST_DIR" in os.environ:
        return
    try:
        restore_environment()
        running.append(Reporter(str(getattr(config, "rootpath", None) or config.rootdir)))
    except OSError:
        return  # The check must run as it would without us.
    config.pluginmanager.register(running[0])
    if os.path.exists(os.path.join(FOLDER, "keep-going")):
        config.option.continue_on_collection_errors = True
        config.option.maxfail = 0
