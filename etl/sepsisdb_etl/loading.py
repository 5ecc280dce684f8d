"""Appends a source's new parts to ``raw``."""

import hashlib
import importlib
import logging
import tempfile
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

import duckdb
import xxhash
from tqdm import tqdm

from sepsisdb_etl import mappings, origins
from sepsisdb_etl.erasure import erase_returning, scrub, undo_load, without_erased
from sepsisdb_etl.errors import SepsisdbError, suggestion
from sepsisdb_etl.settings import Settings, read_settings
from sepsisdb_etl.sources import FORMATS
from sepsisdb_etl.sources.contract import Part, Request, Rows
from sepsisdb_etl.sources.options import SourceOptions
from sepsisdb_etl.warehouse.connections import Connection, literal
from sepsisdb_etl.warehouse.draft import Draft


@dataclass(frozen=True)
class Load:
    """One new row of ``raw.loads``."""

    load_id: int
    source: str
    file: str
    encounters: int
    events: int


def load(
    draft: Draft, format: str, location: str, source: str, options: SourceOptions, skip_undone: bool = False
) -> list[Load]:
    """Load whatever ``location`` holds that ``source`` has not been given before.

    A file whose load was undone counts as new, unless ``skip_undone``. One that the mappings would now read
    otherwise is read again.
    """
    if format not in FORMATS:
        raise SepsisdbError(f"'{format}' is not a format. {suggestion(format, FORMATS)}")
    if format != "sql" and not Path(location).expanduser().exists():
        raise SepsisdbError(f"{location} does not exist. Give a folder, a file or an archive.")

    with draft.peek() as connection:
        earlier = connection.execute(
            "select checksum, file_stamp, watermark, load_id, location "
            "from raw.loads left join raw.load_origins using (load_id) "
            f"where source = {literal(source)} and (undone_at is null or {skip_undone}) order by load_id"
        ).fetchall()
    by_checksum, by_stamp = {row[0]: row for row in earlier}, {row[1]: row[0] for row in earlier}

    with tempfile.TemporaryDirectory(dir=draft.scratch) as scratch:
        new: dict[str, Part] = {}
        request = Request(location, source, options, Path(scratch), draft.peek, earlier[-1][2] if earlier else None)
        moved, picks_items = [], False
        for part in _parts(format, request):
            checksum = by_stamp.get(_stamp(part.files)) or _checksum(part)
            picks_items |= part.picks_items
            if checksum not in by_checksum:
                new.setdefault(checksum, part)
            elif part.picks_items and by_checksum[checksum][4] != origins.location_of(request):
                moved.append(by_checksum[checksum][3])
        if picks_items:
            mappings.sync(draft, read_settings())
        if moved:
            with draft.connect() as connection:
                for load_id in moved:
                    origins.remember(connection, load_id, request, has_items=False)
        again = read_again(draft, source) if picks_items else []
        return again + _append_all(draft, new, format, request)


def read_again(draft: Draft, source: str | None = None) -> list[Load]:
    """Replace each load whose items have been mapped otherwise since, if its files are where they were."""
    with draft.peek() as connection:
        outdated = origins.outdated(connection, source)
    log, loads = logging.getLogger(__name__), []
    for origin, by_checksum in outdated.items():
        with tempfile.TemporaryDirectory(dir=draft.scratch) as scratch:
            request = Request(origin.location, origin.source, origin.source_options, Path(scratch), draft.peek)
            found = _find_again(origin.format, request, {file for _, file in by_checksum.values()})
            parts = {checksum: found[checksum] for checksum in by_checksum if checksum in found}
            if lost := [f"{file} (load {id})" for checksum, (id, file) in by_checksum.items() if checksum not in parts]:
                log.warning(
                    "Changed mappings are not yet applied to %s: its files in %s are gone or have changed. Run "
                    "`sepsisdb load %s PATH --source %s` on those files, or undo the load if it has a successor.",
                    *(", ".join(lost), origin.location, origin.format, origin.source),
                )
            if not parts:
                continue
            log.warning("Reading again for the changed mappings: %s.", ", ".join(part.name for part in parts.values()))
            with draft.connect() as connection:
                for load_id, _ in map(by_checksum.__getitem__, parts):
                    undo_load(connection, load_id)
                    connection.execute(f"update raw.loads set file = file || ' (read again)' where load_id = {load_id}")
            loads += _append_all(draft, parts, origin.format, request)
    return loads


def load_feeds(draft: Draft, settings: Settings) -> Iterator[Load]:
    """Load what is new in each source of the settings that has a path. An empty folder is a quiet feed."""
    for name, feed in settings.sources.items():
        if feed.path is None:
            continue
        folder = settings.folder / Path(feed.path).expanduser()
        if not folder.is_dir() or any(folder.iterdir()):
            location = feed.path if feed.format == "sql" else str(folder)
            yield from load(draft, feed.format, location, name, feed, skip_undone=True)


def _parts(format: str, request: Request) -> Iterable[Part]:
    return importlib.import_module(f"sepsisdb_etl.sources.{format.replace('-', '_')}").parts(request)


def _find_again(format: str, request: Request, names: set[str]) -> dict[str, Part]:
    try:
        return {_checksum(part): part for part in _parts(format, request) if part.name in names}
    except (SepsisdbError, OSError):
        return {}


def _append_all(draft: Draft, parts: dict[str, Part], format: str, request: Request) -> list[Load]:
    if not parts:
        return []
    with draft.connect() as connection:
        loads = [
            _append(connection, part, checksum, format, request)
            for checksum, part in tqdm(parts.items(), desc="loading", unit="file", disable=None, leave=False)
        ]
        has_erased = erase_returning(connection)
    if has_erased:
        scrub(draft)
    return loads


def _append(connection: Connection, part: Part, checksum: str, format: str, request: Request) -> Load:
    [(load_id,)] = connection.execute("select coalesce(max(load_id), 0) + 1 from raw.loads").fetchall()
    source, stamp = request.source, _stamp(part.files)
    counts: Counter[str] = Counter()
    try:
        for rows in part.read(connection):
            counts[rows.table] += _insert(connection, rows, load_id, source)
    except (duckdb.DataError, duckdb.ProgrammingError, duckdb.IntegrityError) as error:
        cause = str(error).split("\n\n")[0]
        raise SepsisdbError(f"Cannot read {part.name} as {format}, so nothing was loaded. {cause}") from None
    texts = (source, format, part.name, checksum, stamp, part.watermark)
    connection.execute(
        f"insert into raw.loads values ({load_id}, {', '.join(literal(t) if t else 'null' for t in texts)}, "
        f"{counts['encounters']}, {counts['events']}, now(), null)"
    )
    if part.picks_items:
        origins.remember(connection, load_id, request)
    return Load(load_id, source, part.name, counts["encounters"], counts["events"])


def _insert(connection: Connection, rows: Rows, load_id: int, source: str) -> int:
    query = f"select {load_id} as load_id, {literal(source)} as source, * from ({rows.query})"
    if rows.table != "load_items":
        query = f"select * replace (coalesce(encounter_id::varchar, '') as encounter_id) from ({query})"
        query = without_erased(connection, rows.table, query)
    return connection.execute(f"insert into raw.{rows.table} by name {query}").fetchall()[0][0]


def _checksum(part: Part) -> str:
    digest = xxhash.xxh3_128()
    for block in part.content() if part.content else _blocks(part.files):
        digest.update(block)
    return digest.hexdigest()


def _blocks(files: Iterable[Path]) -> Iterator[bytes]:
    for file in files:
        with file.open("rb") as content:
            while block := content.read(2**20):
                yield block


def _stamp(files: Iterable[Path]) -> str:
    """Stands in for the checksum while no file has been touched, so that old files are not read again."""
    stats = [(str(file.absolute()), stat.st_size, stat.st_ctime_ns) for file in files for stat in [file.stat()]]
    return hashlib.sha256(repr(stats).encode()).hexdigest()[:32]
