"""The protocol: each request is handed to the module of its feature."""

from __future__ import annotations

import asyncio
import gc
import os
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stdout, suppress
from importlib import metadata
from pathlib import Path
from typing import Any, TypeVar
from urllib.parse import quote

from lsprotocol import types as t
from pygls.exceptions import JsonRpcException
from pygls.lsp.server import LanguageServer
from pygls.uris import to_fs_path

from rulesrun.editor import examples, hovering, navigation, outline, renaming
from rulesrun.editor.checking import Checking
from rulesrun.editor.completion import TRIGGERS, completions
from rulesrun.editor.problems import problems, quick_fix
from rulesrun.editor.project import Project
from rulesrun.editor.reading import Document
from rulesrun_dsl.formatting import formatted
from rulesrun_dsl.recursion import RULES_FRAMES, deep_recursion
from rulesrun_dsl.text.diagnostics import RulesError

T = TypeVar("T")

_STACK_BYTES = 64 * 2**20  # Some systems give a thread far less room than the checker's recursion needs.
_REQUEST_FAILED = t.LSPErrorCodes.RequestFailed.value


class Server(LanguageServer):
    project: Project
    checking: Checking


def _version() -> str:
    with suppress(metadata.PackageNotFoundError):
        return metadata.version("rulesrun")
    return "unknown"


server = Server("rulesrun", _version(), t.TextDocumentSyncKind.Full)


def serve() -> None:
    threading.stack_size(_STACK_BYTES)
    sys.setswitchinterval(0.001)  # A request should not wait long for its turn beside a check.
    gc.freeze()
    gc.set_threshold(200_000, 5, 5)  # A check makes many objects and few circles.
    # The protocol gets the output to itself: it closes it at the end, and a stray line would garble it.
    with (
        os.fdopen(os.dup(sys.stdout.fileno()), "wb") as output,
        redirect_stdout(sys.stderr),
        deep_recursion(RULES_FRAMES),
    ):
        server.start_io(stdout=output)


def _path(uri: str) -> Path:
    """A text that has never been saved counts as a file in the first folder."""
    if uri.startswith("file:") and (path := to_fs_path(uri)):
        return Path(os.path.normpath(path))
    return next(iter(server.project.folders), Path.cwd()) / f"{quote(uri, safe='')}.rules"


async def _aside(work: Callable[..., T], uri: str, *arguments: Any, **settings: Any) -> T | None:
    """Works on a file without holding up keystrokes. One that cannot be read has only its diagnostic."""
    with suppress(OSError, RulesError):
        return await asyncio.to_thread(work, server.project, _path(uri), *arguments, **settings)
    return None


def _tell(message: str, type: t.MessageType) -> None:
    server.window_show_message(t.ShowMessageParams(type, message))


# ---- Files


@server.feature(t.INITIALIZE)
def initialize(params: t.InitializeParams) -> None:
    loop, encoding = asyncio.get_running_loop(), server.workspace.position_encoding or "utf-16"
    server.project = Project(encoding=t.PositionEncodingKind(encoding).value)
    server.checking = Checking(
        server.project,
        lambda found: loop.call_soon_threadsafe(server.text_document_publish_diagnostics, found),
    )
    take_folders(params)


@server.feature(t.WORKSPACE_DID_CHANGE_WORKSPACE_FOLDERS)
def take_folders(_: t.InitializeParams | t.DidChangeWorkspaceFoldersParams) -> None:
    uris = [*server.workspace.folders] or [server.workspace.root_uri or ""]
    server.project.folders = [_path(uri) for uri in uris if uri.startswith("file:")]


@server.feature(t.SHUTDOWN)
def shutdown(_: None) -> None:
    server.checking.stop()


@server.feature(t.TEXT_DOCUMENT_DID_OPEN)
@server.feature(t.TEXT_DOCUMENT_DID_CHANGE)
def changed(params: t.DidOpenTextDocumentParams | t.DidChangeTextDocumentParams) -> None:
    uri = params.text_document.uri
    text = server.workspace.get_text_document(uri).source
    server.project.put(_path(uri), Document(uri, text, params.text_document.version))
    if isinstance(params, t.DidOpenTextDocumentParams):
        server.checking.forget(uri)
    server.checking.wake()


@server.feature(t.TEXT_DOCUMENT_DID_CLOSE)
def closed(params: t.DidCloseTextDocumentParams) -> None:
    server.project.close(_path(params.text_document.uri))
    server.checking.wake()


# ---- Reading


@server.feature(t.TEXT_DOCUMENT_COMPLETION, t.CompletionOptions(trigger_characters=TRIGGERS))
def complete(params: t.CompletionParams) -> t.CompletionList:
    sign = params.context.trigger_character if params.context else None
    with server.checking.right_of_way, suppress(OSError, RulesError):
        path = _path(params.text_document.uri)
        is_short = sign == " "  # so the editor must ask again at the first letter
        return t.CompletionList(is_short, completions(server.project, path, params.position, sign))
    return t.CompletionList(False, [])


@server.feature(t.TEXT_DOCUMENT_HOVER)
async def hover(params: t.HoverParams) -> t.Hover | None:
    return await _aside(hovering.hover, params.text_document.uri, params.position)


@server.feature(t.TEXT_DOCUMENT_DEFINITION)
async def definition(params: t.DefinitionParams) -> list[t.Location] | None:
    return await _aside(navigation.definitions, params.text_document.uri, params.position)


@server.feature(t.TEXT_DOCUMENT_REFERENCES)
async def references(params: t.ReferenceParams) -> list[t.Location] | None:
    uri, is_wanted = params.text_document.uri, params.context.include_declaration
    return await _aside(navigation.references, uri, params.position, with_declarations=is_wanted)


@server.feature(t.TEXT_DOCUMENT_DOCUMENT_SYMBOL)
async def symbols(params: t.DocumentSymbolParams) -> list[t.DocumentSymbol] | None:
    return await _aside(outline.outline, params.text_document.uri)


# ---- Changing


@server.feature(t.TEXT_DOCUMENT_FORMATTING)
async def format_document(params: t.DocumentFormattingParams) -> list[t.TextEdit] | None:
    return await _aside(_formatting, params.text_document.uri)


def _formatting(project: Project, path: Path) -> list[t.TextEdit]:
    positions = project.reading().positions(path)
    text = formatted(positions.typed, path.name)
    return [t.TextEdit(positions.whole(), text)] if text != positions.typed else []


@server.feature(t.TEXT_DOCUMENT_CODE_ACTION)
async def code_actions(params: t.CodeActionParams) -> list[t.CodeAction | t.Command]:
    found = await _aside(_actions, params.text_document.uri, params.range)
    wanted = params.context.only
    return [
        each for each in found or () if not wanted or (isinstance(each, t.CodeAction) and each.kind in wanted)
    ]


def _actions(project: Project, path: Path, where: t.Range) -> list[t.CodeAction | t.Command]:
    """Of whole lines, since an author's cursor is seldom right on the mistake."""

    def is_here(lines: t.Range) -> bool:
        return lines.start.line <= where.end.line and where.start.line <= lines.end.line

    actions: list[t.CodeAction] = []
    for findings in server.checking.current(path):
        for problem in problems(findings):
            is_wanted = problem.uri == findings.reading.uri(path) and is_here(problem.shown.range)
            if is_wanted and (fix := quick_fix(problem, findings.reading)):
                action, changed = fix
                if not any(map(project.is_read_only, changed)) and all(
                    action.edit != a.edit for a in actions
                ):
                    actions.append(action)
    return [*actions, *(command for lines, command in examples.runnable(project, path) if is_here(lines))]


@contextmanager
def _refusing() -> Iterator[None]:
    try:
        yield
    except renaming.Refusal as refusal:
        raise JsonRpcException(str(refusal), _REQUEST_FAILED) from None


@server.feature(t.TEXT_DOCUMENT_PREPARE_RENAME)
async def prepare_rename(params: t.PrepareRenameParams) -> t.Range | None:
    with _refusing():
        found = await _aside(renaming.renamable, params.text_document.uri, params.position)
    place = found and found[0].reading.location(found[1][0].span)
    return place.range if place else None


@server.feature(t.TEXT_DOCUMENT_RENAME)
async def rename(params: t.RenameParams) -> t.WorkspaceEdit | None:
    """A warning comes as a question where the editor can ask one, and else as a message."""
    reading = server.project.reading()
    with _refusing():
        found = await _aside(renaming.rename, params.text_document.uri, params.position, params.new_name)
        if server.project.documents is not reading.documents:
            raise renaming.Refusal("A file changed meanwhile. Please try again.")
    if found is None:
        return None
    changes = {reading.uri(path): edits for path, edits in found.edits.items()}
    workspace = server.client_capabilities.workspace
    edit = workspace and workspace.workspace_edit
    if found.warnings:
        _tell(" ".join(found.warnings), t.MessageType.Warning)
    if not (found.warnings and edit and edit.document_changes and edit.change_annotation_support):
        return t.WorkspaceEdit(changes)
    label, _, more = " ".join(found.warnings).partition(". ")
    return t.WorkspaceEdit(
        document_changes=[
            t.TextDocumentEdit(
                t.OptionalVersionedTextDocumentIdentifier(uri),
                [t.AnnotatedTextEdit("warning", each.range, each.new_text) for each in edits],
            )
            for uri, edits in changes.items()
        ],
        change_annotations={"warning": t.ChangeAnnotation(label, True, more)},
    )


# ---- Examples


@server.feature(t.TEXT_DOCUMENT_CODE_LENS)
async def lenses(params: t.CodeLensParams) -> list[t.CodeLens]:
    found = await _aside(examples.runnable, params.text_document.uri)
    return [t.CodeLens(t.Range(lines.start, lines.start), command) for lines, command in found or ()]


@server.command(examples.RUN)
async def run_example(uri: str, line: int, title: str) -> dict[str, object] | None:
    if (outcome := await _aside(examples.run, uri, line, title)) is None:
        return None
    if outcome.findings:
        server.checking.note_run(outcome.title, outcome.findings)
    _tell(outcome.message, t.MessageType.Info if outcome.passed else t.MessageType.Warning)
    return {"passed": outcome.passed, "message": outcome.message}
