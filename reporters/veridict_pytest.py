"""A pytest plugin that writes one line for each test into the folder that TESTS_INTACT_RESULTS names."""

import json
import os
import sys

# Taken out, so that neither a worker of xdist nor a pytest that a test starts reports too.
RESULTS = os.environ.pop("TESTS_INTACT_RESULTS", None)
ORIGINAL = os.environ.get("TESTS_INTACT_ORIGINAL", "")
COPY = os.environ.get("TESTS_INTACT_COPY", "")

outcomes = {}
root = ""


def in_copy(path):
    real = os.path.realpath(path)
    is_source = (real + os.sep).startswith(ORIGINAL + os.sep) and not real.startswith(os.path.realpath(sys.prefix) + os.sep)
    return COPY + real[len(ORIGINAL) :] if is_source else path


def redirect_editable_installs():
    """`pip install -e` points at the original tree, whose source is not the one under test."""
    moved = [in_copy(path) for path in sys.path if in_copy(path) != path]
    sys.path[:] = [in_copy(path) for path in sys.path]
    for name, module in list(sys.modules.items()):
        if name.startswith("__editable__"):
            mapping = getattr(module, "MAPPING", {})
            mapping.update({package: in_copy(path) for package, path in mapping.items()})
    os.environ["PYTHONPATH"] = os.pathsep.join(moved + [os.environ.get("PYTHONPATH", "")])


def write(report, outcome, **more):
    file, _, name = report.nodeid.partition("::")
    crash = getattr(report.longrepr, "reprcrash", None)
    message = crash.message if crash else report.longreprtext[-500:]
    line = {"file": os.path.join(root, file), "name": name or "as a module", "outcome": outcome, "message": message}
    if RESULTS:
        with open(os.path.join(RESULTS, "pytest.lines"), "a", encoding="utf-8") as lines:
            lines.write(json.dumps({**line, **more}) + "\n")


def pytest_configure(config):
    global root
    root = str(config.rootdir)


def pytest_collectreport(report):
    if report.failed:
        write(report, "failed", kind="suite")


def pytest_runtest_logreport(report):
    if report.when == "setup":
        outcomes.pop(report.nodeid, None)
    earlier = outcomes.get(report.nodeid)
    if (report.when == "call" or not report.passed) and not (earlier and earlier.failed):
        outcomes[report.nodeid] = report


def pytest_runtest_logfinish(nodeid):
    report = outcomes.pop(nodeid, None)
    if report and report.outcome != "rerun":
        # A test that is expected to fail proves nothing, whatever it does.
        outcome = "skipped" if hasattr(report, "wasxfail") else report.outcome
        write(report, outcome, inSource=report.location[2].startswith("[doctest]"))


if ORIGINAL:
    redirect_editable_installs()
