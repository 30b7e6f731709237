"""Records a run of pytest, and leaves out the files that need not run.

`src/system/test-runners/records.ts` reads the record, and says what its lines are.
"""
import os
import re
import shutil
import sys
import tempfile

# Taken now, since a test may replace them.
from json import dumps, load
from os import getpid
from os.path import dirname, join, realpath

SCRATCH = dirname(dirname(os.path.abspath(__file__)))
# Tells a worker of xdist that its results are recorded by the process that started it.
WORKER = "LINEAGE_PYTEST_WORKER"
MESSAGE_END_LENGTH = 10000

with open(join(SCRATCH, "skip.json"), encoding="utf-8") as listed:
    SKIPPED = set(load(listed))


def is_skipped(path):
    return bool(SKIPPED) and realpath(str(path)) in SKIPPED


def hide_hooks():
    """After this, a runner that a test starts is neither recorded nor filtered."""
    preload = '--require "%s"' % re.sub(r'(["\\])', r"\\\1", SCRATCH + "/preload.cjs")
    kept = {WORKER: "", "NODE_OPTIONS": os.environ.get("NODE_OPTIONS", "").replace(preload, "").strip()}
    for name in ("PATH", "PYTHONPATH"):
        folders = os.environ.get(name, "").split(":")
        kept[name] = ":".join(folder for folder in folders if not folder.startswith(SCRATCH + "/"))
    for name, value in kept.items():
        if value:
            os.environ[name] = value
        else:
            os.environ.pop(name, None)


class Run:
    """The record of one run. Until `finish`, it reads as a crash."""

    def __init__(self):
        self.folder = tempfile.mkdtemp(prefix="pytest.", dir=join(SCRATCH, "runs"))
        self.file = open(join(self.folder, "records"), "ab", buffering=0)
        self.count = 0
        self.process = getpid()

    def write(self, line):
        # A test may fork.
        if not self.file.closed and getpid() == self.process:
            try:
                self.file.write(dumps(line).encode() + b"\n")
            except OSError:
                self.file.close()

    def add(self, file, name, status, message=""):
        if len(message) > 2 * MESSAGE_END_LENGTH:
            message = message[:MESSAGE_END_LENGTH] + "\n" + message[-MESSAGE_END_LENGTH:]
        self.count += 1
        self.write({"file": str(file), "name": name, "status": status, "message": message})

    def finish(self):
        self.write({"count": self.count})
        self.file.close()

    def abandon(self, cause):
        self.write({"cause": cause})
        self.file.close()

    def discard(self):
        self.file.close()
        shutil.rmtree(self.folder, ignore_errors=True)


class Skipper:
    if int(sys.modules["_pytest"].__version__.split(".")[0]) >= 7:

        def pytest_ignore_collect(self, collection_path):
            return is_skipped(collection_path) or None

    else:

        def pytest_ignore_collect(self, path):
            return is_skipped(path) or None

    def pytest_collection_modifyitems(self, items):
        # A file that the command names is collected even so.
        items[:] = [item for item in items if not is_skipped(path_of(item))]

    def pytest_sessionstart(self, session):
        # A part of the suite would miss a threshold that the whole meets.
        coverage = session.config.pluginmanager.getplugin("_cov")
        if hasattr(coverage, "options"):
            coverage.options.cov_fail_under = 0

    def pytest_sessionfinish(self, session, exitstatus):
        no_tests = 5
        if exitstatus == no_tests:
            session.exitstatus = 0


class Recorder:
    def __init__(self, run, config):
        self.run = run
        self.config = config
        self.root = str(getattr(config, "rootpath", None) or config.rootdir)
        self.paths = {}
        self.outcomes = {}
        self.has_started = False

    def file_of(self, report):
        return self.paths.get(report.nodeid) or join(self.root, report.nodeid.partition("::")[0])

    def pytest_sessionstart(self):
        self.has_started = True
        if self.config.pluginmanager.hasplugin("dsession"):
            # The workers start next, and must skip too. No test runs in this process.
            os.environ[WORKER] = "1"
            rest = os.environ.get("PYTHONPATH")
            os.environ["PYTHONPATH"] = join(SCRATCH, "python") + (":" + rest if rest else "")

    def pytest_itemcollected(self, item):
        # The id of a test outside the root folder does not hold its path.
        self.paths[item.nodeid] = path_of(item)

    def pytest_collectreport(self, report):
        if report.failed:
            self.run.add(self.file_of(report), "", "unloaded", str(report.longrepr))

    def pytest_runtest_logreport(self, report):
        test = report.nodeid
        if report.when not in ("setup", "call", "teardown"):
            return self.run.abandon("a worker of pytest crashed")
        if report.outcome == "rerun":
            self.outcomes.pop(test, None)
        elif self.outcomes.get(test, ("",))[0] == "failed":
            pass
        elif report.failed:
            self.outcomes[test] = ("failed", describe_failure(report))
        elif report.skipped or hasattr(report, "wasxfail"):
            self.outcomes[test] = ("skipped",)
        elif report.when == "call":
            self.outcomes[test] = ("passed",)
        if report.when == "teardown" and test in self.outcomes:
            titles, bracket, parameters = (test.partition("::")[2] or test).partition("[")
            name = titles.replace("::", " > ") + bracket + parameters
            self.run.add(self.file_of(report), name, *self.outcomes.pop(test))

    def pytest_keyboard_interrupt(self, excinfo):
        # pytest interrupts itself after an error in collection, and xdist does for `--maxfail`.
        if excinfo.typename != "Interrupted":
            self.run.abandon("pytest was told to exit before its end")

    def pytest_internalerror(self):
        self.run.abandon("pytest crashed")

    def end(self):
        if self.has_started and not self.config.option.collectonly:
            self.run.finish()
        else:
            self.run.discard()


def path_of(item):
    return getattr(item, "path", None) or item.fspath


def describe_failure(report):
    try:
        crash, entries = report.longrepr.reprcrash, report.longrepr.reprtraceback.reprentries
        places = [entry.reprfileloc for entry in reversed(entries) if entry.reprfileloc] or [crash]
        return "\n".join([crash.message] + ["    at %s:%s" % (place.path, place.lineno) for place in places])
    except AttributeError:
        # A doctest, `--tb=native`, or a plugin's own kind of failure.
        return str(report.longrepr)


def hook_pytest(module):
    """`module` is `_pytest.config`. A pytest that a test runs in this process is left alone."""
    prepare = module._prepareconfig
    active = []

    def prepare_and_hook(*args, **options):
        if active:
            return prepare(*args, **options)
        is_worker = WORKER in os.environ
        hide_hooks()
        try:
            # Opened before any conftest.py loads, so that an exit in one is seen.
            run = None if is_worker else Run()
        except OSError:
            return prepare(*args, **options)
        active.append(run)
        try:
            config = prepare(*args, **options)
        except Exception as error:
            active.clear()
            if run and type(error).__name__ == "ConftestImportFailure":
                run.add(error.path, "", "unloaded", str(error))
                run.finish()
            elif run:
                run.discard()
            raise
        config.add_cleanup(active.clear)
        if SKIPPED:
            config.pluginmanager.register(Skipper(), "lineage-skipper")
        if run:
            recorder = Recorder(run, config)
            config.pluginmanager.register(recorder, "lineage-recorder")
            config.add_cleanup(recorder.end)
        return config

    module._prepareconfig = prepare_and_hook
