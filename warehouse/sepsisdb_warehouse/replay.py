"""Repeats the last small build without dbt, whose own work would take most of the time.

What dbt sends depends on the project, and on what the warehouse answers to its queries. So while the project and those
answers stay the same, dbt would send the same statements again. At the first other answer, a failed test's included,
the repetition stops and dbt takes over, as it does after any partial build.
"""

import hashlib
import json
import re
import time
from collections.abc import Callable
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import ExitStack
from dataclasses import astuple, dataclass, field
from functools import cache
from graphlib import TopologicalSorter
from itertools import groupby, starmap
from pathlib import Path
from typing import Any, NamedTuple

import duckdb

from sepsisdb_warehouse.changes import was_small_build
from sepsisdb_warehouse.connections import Connection
from sepsisdb_warehouse.dbt_project import project_folder, source_files
from sepsisdb_warehouse.draft import Draft
from sepsisdb_warehouse.package_data import DBT_PROJECT
from sepsisdb_warehouse.private_files import replacing
from sepsisdb_warehouse.settings import Settings

# What else a user's templates can depend on or do.
_UNREPEATABLE = re.compile(
    rb"env_var|run_started_at|py_current_timestring|invocation_|thread_id|modules\s*[.\[]|\|\s*random"
    rb"|(pre|post)[-_]hook|on-run-"
)
_INSTALLED_PROJECTS = {"sepsisdb", "dbt", "dbt_duckdb"}
_ONLY_SQL = {"view", "table", "per_stay", "ephemeral", "function", "seed", "test"}


@dataclass
class Statement:
    connection: int
    node: str | None
    sql: str
    columns: str | None
    rows: str | None = None
    """A digest, if dbt read them."""


@dataclass
class Recording:
    statements: list[Statement] = field(default_factory=list)
    node: str | None = None
    """The one that dbt is running."""
    is_repeatable: bool = True


class _Step(NamedTuple):
    """One node's statements, as they are stored."""

    node: str | None
    name: str | None
    after: list[int]
    statements: list[tuple[Any, ...]]


class RecordedCursor:
    """Stands between dbt and a connection."""

    def __init__(self, cursor: Connection, number: int, recording: Recording) -> None:
        self._cursor, self._number, self._recording = cursor, number, recording

    def execute(self, sql: str, *bindings: Any) -> "RecordedCursor":
        try:
            self._cursor.execute(sql, *bindings)
        except duckdb.Error:
            self._recording.is_repeatable = False
            raise
        self._recording.is_repeatable &= not bindings
        self._last = Statement(self._number, self._recording.node, sql, _digest(self._cursor.description))
        self._recording.statements.append(self._last)
        return self

    def fetchall(self) -> list[Any]:
        rows = self._cursor.fetchall()
        self._last.rows = _digest_of_rows(self._last.sql, rows)
        return rows

    def rollback(self) -> None:
        self._cursor.rollback()
        self._recording.statements.append(Statement(self._number, self._recording.node, "rollback", None))

    def __getattr__(self, name: str) -> Any:
        self._recording.is_repeatable &= name in ("description", "rowcount", "close")
        return getattr(self._cursor, name)


def store(draft: Draft, project: str, manifest: Any, recording: Recording) -> None:
    """Keep a build that followed only new loads, if it may be repeated. ``project`` is from ``build_inputs``."""
    with draft.connect() as connection:
        if not (recording.is_repeatable and was_small_build(connection)):
            return
    if not (_is_only_sql(draft.settings, manifest) and _shows_every_edit(draft.settings, manifest)):
        return
    nodes, ancestors = {**manifest.nodes, **manifest.functions}, _ancestors(manifest)
    steps: list[_Step] = []
    for node, statements in groupby(recording.statements, lambda statement: statement.node):
        # What dbt sends between nodes, such as a hook, is a barrier.
        after = [n for n, step in enumerate(steps) if not (node and step.node) or step.node in ancestors(node)]
        steps.append(_Step(node, node and nodes[node].name, after, list(map(astuple, statements))))
    with replacing(_file(draft)) as file:
        file.write_text(json.dumps([_key(draft, project), steps]))


def replay(draft: Draft, project: str) -> dict[str, float] | None:
    """The seconds of each node, or None if dbt must build."""
    key, stored = json.loads(_file(draft).read_text()) if _file(draft).exists() else (None, [])
    if key != _key(draft, project):
        return None
    steps = list(starmap(_Step, stored))
    with draft.connect() as main, ExitStack() as opened:
        numbers = {Statement(*fields).connection for step in steps for fields in step.statements}
        connections = {number: opened.enter_context(draft.connect()) for number in numbers}
        main.execute("set preserve_insertion_order = false")
        [(threads,)] = main.execute("select current_setting('threads')").fetchall()
        seconds = _side_by_side(steps, connections, threads)
    if seconds is None:
        # dbt now finishes half a build, which is no pattern for the next. So the next is dbt's too, and is kept.
        _file(draft).unlink()
    return seconds


def _side_by_side(steps: list[_Step], connections: dict[int, Connection], threads: int) -> dict[str, float] | None:
    """DuckDB plans a query on one thread, and runs a small one there too."""
    order = TopologicalSorter({n: step.after for n, step in enumerate(steps)})
    order.prepare()
    seconds: dict[str, float] = {}
    running: dict[Future[float | None], int] = {}
    with ThreadPoolExecutor(threads) as pool:
        while order.is_active():
            running |= {pool.submit(_repeat, steps[n], connections): n for n in order.get_ready()}
            for done in wait(running, return_when=FIRST_COMPLETED).done:
                if (took := done.result()) is None:
                    return None
                if name := steps[running[done]].name:
                    seconds[name] = took
                order.done(running.pop(done))
    return seconds


def _repeat(step: _Step, connections: dict[int, Connection]) -> float | None:
    start = time.perf_counter()
    for statement in starmap(Statement, step.statements):
        if not _answers_as_before(connections[statement.connection], statement):
            return None
    return time.perf_counter() - start


def _answers_as_before(connection: Connection, statement: Statement) -> bool:
    try:
        connection.execute(statement.sql)
        return statement.columns in (None, _digest(connection.description)) and (
            statement.rows is None or _digest_of_rows(statement.sql, connection.fetchall()) == statement.rows
        )
    except duckdb.Error:
        return False


def _is_only_sql(settings: Settings, manifest: Any) -> bool:
    """Whether the user's part of the project, like ours, is only SQL that can run twice and asks for no clock."""
    project = project_folder(settings)
    files = [file for file in source_files(project) if project != DBT_PROJECT and file.suffix not in (".csv", ".md")]
    return not any(_UNREPEATABLE.search(file.read_bytes()) for file in files) and all(
        node.config.materialized in _ONLY_SQL and getattr(node, "language", "sql") == "sql"
        for node in manifest.nodes.values()
    )


def _shows_every_edit(settings: Settings, manifest: Any) -> bool:
    """Whether the project's digest covers all that dbt read. It misses a folder that is named with Jinja."""
    read = {
        Path(file.path.full_path) for file in manifest.files.values() if file.project_name not in _INSTALLED_PROJECTS
    }
    return read <= set(source_files(project_folder(settings)))


def _ancestors(manifest: Any) -> Callable[[str], set[str]]:
    @cache
    def above(node: str) -> set[str]:
        parents = manifest.parent_map.get(node, [])
        return set(parents).union(*map(above, parents))

    return above


def _file(draft: Draft) -> Path:
    return draft.work_folder / "dbt" / "statements.json"


def _key(draft: Draft, project: str) -> str:
    return _digest([project, draft.name, str(draft.settings.folder)])


def _digest_of_rows(query: str, rows: list[Any]) -> str:
    """Rows come in any order unless one is asked for, as do those of dbt's list of a schema's tables."""
    return _digest(rows if re.search(r"(?i)order\s+by", query) else sorted(map(repr, rows)))


def _digest(answer: object) -> str:
    return hashlib.sha256(repr(answer).encode()).hexdigest()
