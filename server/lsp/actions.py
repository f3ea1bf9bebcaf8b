"""Code actions: each finding's fixes, the comment that ignores it, and all the safe fixes at once."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from lsprotocol import types

from ...analysis.findings import Finding, Fix
from ...analysis.fixing import fix_all, preferred_fix
from ...analysis.settings import INVALID_SETTING
from ...analysis.suppressions import suppression_fix
from ..escaping import plain
from .diagnostics import SEVERITIES, SOURCES
from .plugins import OpenPlugin
from .server import Cursor, Server

Kind = types.CodeActionKind


def register(server: Server) -> None:
    kinds = [Kind.QuickFix, Kind.RefactorRewrite, Kind.SourceFixAll]
    options = types.CodeActionOptions(kinds, resolve_provider=True)
    server.feature(types.TEXT_DOCUMENT_CODE_ACTION, options)(code_actions)
    server.feature(types.CODE_ACTION_RESOLVE)(resolve)


def code_actions(server: Server, params: types.CodeActionParams) -> list[types.CodeAction]:
    cursor = server.cursor(params.text_document, params.range.start)
    plugin = server.plugin_at(params.text_document.uri)
    if cursor is None or plugin is None:
        return []
    only = params.context.only
    findings = _findings_at(server, plugin, cursor, params)
    actions: list[types.CodeAction] = []
    if _is_wanted(Kind.QuickFix, only):
        actions += _quick_fixes(server, findings)
    if _is_wanted(Kind.RefactorRewrite, only):
        fixes = (fix for refactor in server.refactorings for fix in refactor(cursor))
        actions += filter(None, (_action(server, fix, Kind.RefactorRewrite) for fix in fixes))
    if _is_wanted(Kind.SourceFixAll, only) and any(map(_has_safe_fix, plugin.static if only else findings)):
        action = types.CodeAction("Apply this plugin's safe fixes", Kind.SourceFixAll, data=params.text_document.uri)
        # It takes several analyses, and editors ask for actions whenever the cursor moves.
        actions.append(action if _resolves_edits(server) and not only else resolve(server, action))
    return actions


def resolve(server: Server, action: types.CodeAction) -> types.CodeAction:
    if action.edit is None and isinstance(action.data, str) and (plugin := server.plugin_at(action.data)):
        fixed = fix_all(server.session.files, lambda files: server.session.judge(plugin.root, files).findings)
        action.edit = server.convert.workspace_edit(rewrite.edit for rewrite in fixed.rewrites)
    return action


def _findings_at(server: Server, plugin: OpenPlugin, cursor: Cursor, params: types.CodeActionParams) -> list[Finding]:
    """Those that touch the range, and those that the client names: some send all that are on the cursor's line."""
    _, start, end = server.convert.span(cursor.document, params.range)
    named = {
        (each.code, server.convert.offset(cursor.document, each.range.start)) for each in params.context.diagnostics
    }
    return [
        found
        for found in plugin.findings
        if found.span.path == cursor.document.path
        and ((found.span.start <= end and start <= found.span.end) or (found.rule, found.span.start) in named)
    ]


def _quick_fixes(server: Server, findings: list[Finding]) -> Iterator[types.CodeAction]:
    offers = [(fix, found) for found in findings for fix in found.fixes]
    for found in findings:
        if found.rule != INVALID_SETTING and (ignore := suppression_fix(found, server.session.files)):
            offers.append((ignore, found))
    # Several findings offer the one fix that clears them all.
    answered: dict[object, tuple[Fix, list[Finding]]] = {}
    for fix, found in offers:
        answered.setdefault((fix.title, *fix.edits), (fix, []))[1].append(found)
    for fix, cleared in answered.values():
        if action := _action(server, fix, Kind.QuickFix):
            action.diagnostics = [_mention(server, found) for found in cleared]
            action.is_preferred = any(preferred_fix(found, unsafe=False) is fix for found in cleared) or None
            yield action


def _action(server: Server, fix: Fix, kind: Kind) -> types.CodeAction | None:
    edit = server.convert.workspace_edit(fix.edits)
    return types.CodeAction(plain(fix.title), kind, edit=edit) if edit else None


def _mention(server: Server, finding: Finding) -> types.Diagnostic:
    severity, source = SEVERITIES[finding.severity], SOURCES[finding.source]
    return types.Diagnostic(server.convert.range(finding.span), finding.message, severity, finding.rule, source=source)


def _has_safe_fix(finding: Finding) -> bool:
    return preferred_fix(finding, unsafe=False) is not None


def _is_wanted(kind: Kind, only: Sequence[str] | None) -> bool:
    return not only or any(f"{kind.value}.".startswith(wanted + ".") for wanted in only)


def _resolves_edits(server: Server) -> bool:
    text_document = server.client_capabilities.text_document
    support = text_document and text_document.code_action and text_document.code_action.resolve_support
    return bool(support and "edit" in support.properties)
