"""Checks the open files in a thread of its own, so that completion never waits for a check."""

from __future__ import annotations

import logging
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from lsprotocol import types

from rulesrun.editor.diagnosing import Diagnoser, Findings, Superseded, compiled
from rulesrun.editor.problems import problems
from rulesrun.editor.project import Project
from rulesrun_dsl.text.diagnostics import Diagnostic, RulesError

_PAUSE_SECONDS = 0.5
"""After so long without a keystroke, games are compiled, and files that other programs save are noticed."""

_HEAD_START_SECONDS = 0.004
"""A request for completion follows its keystroke at once, and would take twice as long beside a check."""


class Checking:
    def __init__(self, project: Project, publish: Callable[[types.PublishDiagnosticsParams], object]) -> None:
        self._project = project
        self._publish = publish
        self._woken = threading.Event()
        self._lock = threading.Lock()
        self.right_of_way = threading.Lock()  # No check starts while it is held.
        self._diagnosers: dict[Path, Diagnoser] = {}
        self._findings: dict[Path, Findings] = {}
        self._failures: dict[tuple[Path, str], Findings] = {}
        self._published: dict[str, tuple[int | None, list[types.Diagnostic]]] = {}
        self._is_stopped = False
        threading.Thread(target=self._run, name="checking", daemon=True).start()

    def wake(self) -> None:
        self._woken.set()

    def forget(self, uri: str) -> None:
        """An editor that opens a file again has lost what it showed there."""
        with self._lock:
            self._published.pop(uri, None)

    def stop(self) -> None:
        self._is_stopped = True
        self.wake()

    def current(self, path: Path) -> list[Findings]:
        """All that may show in this file, and is still true."""
        documents = self._project.documents
        found = [each for each in self._all() if each.reading.holds_for(documents)]
        if not any(each is self._findings.get(path) for each in found):
            found.insert(0, Diagnoser(self._project).findings(path))
        return found

    def note_run(self, title: str, findings: Findings) -> None:
        """An example's failure shows until it is run again, or anything that it rests on changes."""
        with self._lock:
            self._failures[findings.path, title] = findings
        self._send()

    def _run(self) -> None:
        while not self._is_stopped:
            is_pause = not self._woken.wait(_PAUSE_SECONDS)
            time.sleep(_HEAD_START_SECONDS)
            with self.right_of_way:
                is_pause = is_pause and not self._woken.is_set()
                self._woken.clear()
            with suppress(Superseded):
                for path in self._project.documents:
                    self._check(path, is_pause)
                self._send()

    def _check(self, path: Path, is_pause: bool) -> None:
        if self._woken.is_set():
            raise Superseded
        known = self._findings.get(path)
        is_current = known is not None and known.reading.holds_for(self._project.documents)
        try:
            if known is None or not is_current:
                diagnoser = self._diagnosers.setdefault(path, Diagnoser(self._project, self._woken.is_set))
                self._keep(diagnoser.findings(path))
                with suppress(RulesError):  # Completion starts from the latest draft.
                    self._project.game(self._project.home(path))
            elif is_pause and known.rulebook:
                self._keep(compiled(known))
        except Superseded:
            raise
        except Exception as error:
            if path in self._project.documents:
                self._keep(self._own_fault(path, error))

    def _own_fault(self, path: Path, error: Exception) -> Findings:
        logging.getLogger(__name__).exception("Checking %s failed", path)
        reading = self._project.reading()
        with suppress(OSError):
            reading.read(path)
        message = f"rulesrun itself went wrong on this text ({type(error).__name__}: {error})."
        return Findings(path, reading, (Diagnostic("Not checked", message, hint="Please report it."),))

    def _keep(self, findings: Findings) -> None:
        with self._lock:
            self._findings[findings.path] = findings
        self._send()

    def _all(self) -> list[Findings]:
        with self._lock:
            return [*self._findings.values(), *self._failures.values()]

    def _send(self) -> None:
        """Each file shows what any open one finds in it. Nothing is sent about a text that is out of date."""
        with self._lock:
            documents = self._project.documents
            for path in self._findings.keys() - documents.keys():
                del self._findings[path]
                self._diagnosers.pop(path, None)
            self._failures = {
                key: each
                for key, each in self._failures.items()
                if each.path in documents and each.reading.holds_for(documents)
            }
            fresh = {path: each for path, each in self._findings.items() if each.reading.holds_for(documents)}
            waiting = {document.uri for path, document in documents.items() if path not in fresh}
            shown: dict[str, list[types.Diagnostic]] = {documents[path].uri: [] for path in fresh}
            found = [
                (problem.uri != each.reading.uri(each.path), problem)
                for each in (*fresh.values(), *self._failures.values())
                for problem in problems(each)
            ]
            for _, (uri, diagnostic, _) in sorted(
                found, key=lambda each: each[0]
            ):  # A file's own come first.
                here = shown.setdefault(uri, [])
                if not any(
                    (each.range, each.message) == (diagnostic.range, diagnostic.message) for each in here
                ):
                    here.append(diagnostic)
            versions = {document.uri: document.version for document in documents.values()}
            gone = [] if waiting else [uri for uri in self._published if uri not in shown]
            for uri in (*shown, *gone):
                state = versions.get(uri), shown.get(uri, [])
                if uri not in waiting and self._published.get(uri) != state:
                    self._publish(types.PublishDiagnosticsParams(uri, state[1], state[0]))
                    self._published[uri] = state
            for uri in gone:
                del self._published[uri]
