"""What a source holds at one location: finds its parts, and inserts their rows."""

import importlib
import logging
import os
import tempfile
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import astuple, dataclass
from pathlib import Path

from sepsisdb_etl.erasure import deletion, tombstones
from sepsisdb_etl.loading import ledger
from sepsisdb_etl.loading.history import Identity, LoadHistory
from sepsisdb_etl.sources import FORMATS
from sepsisdb_etl.sources.contract import Part, Request, Rows, UnnamedFile
from sepsisdb_etl.tables.archives import is_hidden
from sepsisdb_warehouse.connections import Connection, literal
from sepsisdb_warehouse.draft import Draft
from sepsisdb_warehouse.errors import SepsisdbError, suggestion
from sepsisdb_warehouse.source_options import SourceOptions
from sepsisdb_warehouse.tombstone_key import use_key

_COUNTS = ("encounters", "events", "erased_rows", "locations", "filtered_rows")
_REASONS: dict[type, str] = {PermissionError: "no permission to read", UnnamedFile: "fits no pattern"}


@dataclass(frozen=True)
class Load:
    """A row of ``raw.loads`` that is new or was read again."""

    load_id: int
    source: str
    file: str
    encounters: int
    events: int
    erased_rows: int
    """Left out or deleted, since they are an erased patient's."""
    locations: int
    filtered_rows: int
    """Left out by the file's `where`."""


class BadInput(SepsisdbError):
    """A part that cannot be read, or, with no ``file``, a whole location.

    The message may quote a patient's row. ``reason`` is a fixed phrase, and so is safe to store.
    """

    def __init__(self, message: str, file: str | None, reason: str) -> None:
        super().__init__(_as_text(message))
        self.file = file and _as_text(file)
        self.reason = reason


@dataclass
class Delivery:
    draft: Draft
    format: str
    request: Request
    history: LoadHistory
    _erased_earlier_rows: int = 0

    def parts(self) -> list[Part]:
        reader = importlib.import_module(f"sepsisdb_etl.sources.{self.format.replace('-', '_')}")
        with self._blaming(None):
            if self.format == "sql" or self.request.path.exists():
                return [*reader.parts(self.request), *closed_folders(self.request.path)]
        raise BadInput(
            f"{self.request.location} does not exist. Give a folder, a file or an archive.", None, "not found"
        )

    def identify(self, part: Part) -> Identity:
        with self._blaming(part):
            return self.history.identify(part, self.request)

    @contextmanager
    def writing(self) -> Iterator[Connection]:
        """The connection for ``append`` and ``replace``."""
        with self.draft.connect() as connection:
            use_key(connection, self.draft.published)
            yield connection
            if self._erased_earlier_rows:
                ledger.record_rewrite(connection, ledger.latest_id(connection), "before an erasure")
        if self._erased_earlier_rows:
            deletion.remove_traces(self.draft, self.request.source)

    def append(self, connection: Connection, part: Part, identity: Identity) -> Load:
        source, load_id = self.request.source, ledger.next_id(connection)
        counts = self._insert(connection, part, load_id)
        if identity.path and ledger.repeats_another_listing(connection, load_id, source, identity.file):
            ledger.delete_rows(connection, load_id)
            counts = [0] * len(counts)
        texts = (source, self.format, *astuple(identity), part.watermark, part.settings)
        connection.execute(f"""
            insert into raw.loads (load_id, {", ".join(_COUNTS)}, loaded_at,
                source, format, file, checksum, file_stamp, path, watermark, settings)
            values ({load_id}, {", ".join(map(str, counts))}, now(),
                {", ".join(literal(text) if text else "null" for text in texts)})
        """)
        self.history.add(identity)
        return Load(ledger.take_kept_place(connection, load_id, source, part.name), source, identity.file, *counts)

    def replace(self, connection: Connection, part: Part, load_id: int) -> Load:
        """Read a load again. It keeps its id, so later loads still win over it."""
        ledger.record_rewrite(connection, load_id, "earlier reading")
        ledger.delete_rows(connection, load_id)
        try:
            counts = self._insert(connection, part, load_id)
        except BadInput as fault:
            # The old rows are gone from the draft, so a scheduled run must not set this aside and publish.
            raise SepsisdbError(str(fault)) from fault
        changes = ", ".join(f"{name} = ?" for name in (*_COUNTS, "settings"))
        connection.execute(f"update raw.loads set {changes} where load_id = ?", [*counts, part.settings, load_id])
        ledger.mend_later_loads(connection, load_id)
        return Load(load_id, self.request.source, part.name, *counts)

    def try_reading(self, part: Part) -> None:
        """Fail as ``append`` would, with no write."""
        with self.draft.read() as connection, self._blaming(part):
            connection.execute(f"set variable load_id = {ledger.next_id(connection)}")
            for rows in part.read(connection):
                _stage(connection, rows.table, self._as_stored(rows, load_id=0))

    def is_all_erased(self, part: Part) -> bool:
        """A database's changes are the rows that the warehouse lacks, so an erased patient's come every time."""
        if self.format != "sql":
            return False
        with self.draft.read() as connection, self._blaming(part):
            if not tombstones.exist(connection):
                return False
            use_key(connection, self.draft.published)
            for rows in part.read(connection):
                _stage(connection, rows.table, self._as_stored(rows, load_id=0))
                if tombstones.would_keep_any(connection, rows.table):
                    return False
        return True

    def _as_stored(self, rows: Rows, load_id: int) -> str:
        query = f"select {load_id} as load_id, {literal(self.request.source)} as source, * from ({rows.query})"
        if rows.table not in ("encounters", "events", "locations"):
            return query
        return f"select * replace (coalesce(encounter_id::varchar, '') as encounter_id) from ({query})"

    def _insert(self, connection: Connection, part: Part, load_id: int) -> list[int]:
        """Insert all of the part's rows or none, and give its counts."""
        counts: Counter[str] = Counter()
        connection.execute(f"set variable load_id = {load_id}")
        try:
            with self._blaming(part):
                for rows in part.read(connection):
                    counts += self._insert_rows(connection, rows, load_id)
        except BadInput:
            ledger.delete_rows(connection, load_id)
            raise
        _name_unreadable_times(connection, load_id, part.name)
        _name_rejected_records(connection, load_id, part.name)
        return [counts[name] for name in _COUNTS]

    def _insert_rows(self, connection: Connection, rows: Rows, load_id: int) -> Counter[str]:
        query, dropped = self._as_stored(rows, load_id), tombstones.Dropped()
        if rows.are_of_patients and tombstones.exist(connection):
            query = _stage(connection, rows.table, query)
            dropped = tombstones.drop_erased(connection, rows.table, self.request.source)
            self._erased_earlier_rows += dropped.earlier
        [(count,)] = connection.execute(f"insert into raw.{rows.table} by name {query}").fetchall()
        return Counter(
            {rows.table: count, "erased_rows": dropped.arriving + dropped.earlier, "filtered_rows": rows.filtered}
        )

    @contextmanager
    def _blaming(self, part: Part | None) -> Iterator[None]:
        """Parsing libraries meet a damaged file with exceptions of every class."""
        try:
            yield
        except Exception as error:
            message = str(error)
            if isinstance(error, RuntimeError) and message == "Query interrupted":  # DuckDB's report of Ctrl-C
                raise KeyboardInterrupt from None
            if not isinstance(error, SepsisdbError):
                # DuckDB quotes an overlong row at length, and then the query.
                cause = "\n".join(line[:600] for line in message.split("\n\n")[0].splitlines())
                message = f"Cannot read {part.name if part else self.request.source} as {self.format}. {cause}"
            reason = _REASONS.get(type(error), f"unreadable as {self.format}")
            raise BadInput(message, part.name if part else None, reason) from error


@contextmanager
def open_delivery(
    draft: Draft,
    format: str,
    location: str,
    source: str,
    options: SourceOptions,
    skip_undone: bool = False,
    is_unfinished: Callable[[Path], bool] = lambda file: False,
) -> Iterator[Delivery]:
    if format not in FORMATS:
        raise SepsisdbError(f"'{format}' is not a format. {suggestion(format, FORMATS)}")
    with draft.read() as connection:
        use_key(connection, draft.published)  # A missing key is no file's fault, so it must show before any is read.
        history = LoadHistory(connection, source, skip_undone)
    with tempfile.TemporaryDirectory(dir=draft.scratch) as scratch:
        request = Request(
            location,
            source,
            options,
            Path(scratch),
            draft.read,
            history.watermark,
            draft.settings.vars,
            skip_undone,
            is_unfinished,
            has_memory_limit=bool(draft.settings.memory_limit),
        )
        yield Delivery(draft, format, request, history)


def closed_folders(root: Path) -> list[Part]:
    """Readers pass over a folder that this account may not list. As a part, it fails like a file that is as closed."""
    errors: list[OSError] = []
    for _ in os.walk(root, onerror=errors.append):
        pass
    names = [Path(error.filename).relative_to(root) for error in errors if isinstance(error, PermissionError)]
    return [
        Part(name.as_posix(), [root / name], lambda connection: iter([]))
        for name in names
        if not is_hidden(name) and name.name != "lost+found"
    ]


def _as_text(name: str) -> str:
    """A file's name can be any bytes, and logs and the warehouse take only text."""
    return os.fsencode(name).decode(errors="backslashreplace")


def _name_unreadable_times(connection: Connection, load_id: int, file: str) -> None:
    slips = connection.execute(f"""
        select regexp_extract(problem, '^unreadable ([a-z]+_at): ', 1) as name, min(problem), count(*)
        from raw.events where load_id = {load_id} and problem is not null and name != '' group by name order by name
    """).fetchall()
    for column, problem, count in slips:
        logging.getLogger(__name__).warning(
            "%s: %s is '%s'. Write it like 2024-01-31 14:05. Rows that are not used for this reason: %d.",
            *(file, column, problem.partition(": ")[2], count),
        )


def _name_rejected_records(connection: Connection, load_id: int, file: str) -> None:
    for count, place, reason in connection.execute(f"""
        select count(*), min_by(place, rowid), min_by(reason, rowid)
        from raw.unread_records where load_id = {load_id} and place is not null having count(*) > 0
    """).fetchall():
        logging.getLogger(__name__).warning(
            "%s: %s. Records rejected in this load: %d. quality.unread_records lists them.",
            *(place if place.startswith(f"{file}, ") else f"{file}, {place}", reason, count),
        )


def _stage(connection: Connection, table: str, query: str) -> str:
    """Hold the rows, typed as the raw table's, where none reaches the file. Gives the query that reads them."""
    connection.execute(
        f"create or replace temp table arriving as from raw.{table} limit 0; insert into arriving by name {query}"
    )
    return "from arriving"
