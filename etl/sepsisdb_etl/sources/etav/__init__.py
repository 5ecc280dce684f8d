"""A hospital's own extract: files of encounters and files of events. Each file is a part of its own."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path

from sepsisdb_etl.parsing.times import UnclearTimes
from sepsisdb_etl.sources.contract import Part, Request, Rows, UnnamedFile, in_any_order, joined_as_written
from sepsisdb_etl.sources.etav import encounters, events, file_settings, locations, unread, wide
from sepsisdb_etl.sources.etav.file_order import oldest_first
from sepsisdb_etl.tables import MissingColumns, Table, is_table, open_table
from sepsisdb_etl.tables.archives import is_hidden, unpacked
from sepsisdb_warehouse import literal
from sepsisdb_warehouse.connections import Connection
from sepsisdb_warehouse.errors import SepsisdbError, suggestion
from sepsisdb_warehouse.private_files import scratch_folder
from sepsisdb_warehouse.source_options import FileOptions, SourceOptions, as_list

# Encounters go first: how another row's time is read depends on its stay's.
_READERS = {"encounters": encounters, "locations": locations, "events": events}
# Where a file has the date and the time of day in two columns.
_TIMES_OF_DAY = {name: f"{name.removesuffix('_at')}_time" for reader in _READERS.values() for name in reader.TIMES}
COLUMNS = {*encounters.COLUMNS, *locations.COLUMNS, *events.COLUMNS, *_TIMES_OF_DAY.values()}
# Without its unit a value is taken to be in the concept's own, so these headings need no option.
_UNIT_HEADINGS = ["unit", "units", "uom", "value uom", "value unit", "result unit", "result units", "unit of measure"]

log = logging.getLogger(__name__)


def parts(request: Request) -> list[Part]:
    options = request.options
    check_options(options)
    root = unpacked(request.path, request.scratch)
    if root.is_file():
        return [_part(root.name, root, file_settings.settings_for(root.name, options), request)]

    names = [name for name in oldest_first(root) if not is_hidden(name)]
    named = {name: file_settings.settings_for(name.as_posix(), options) for name in names}
    if unwanted := [name for name, own in named.items() if own and own.table == "none"]:
        _name_loaded(request, unwanted)
        named = {name: own for name, own in named.items() if name not in unwanted}
    tables = {name: own for name, own in named.items() if is_table(root / name)}
    if foreign := [name.as_posix() for name in named if named[name] and name not in tables]:
        log.warning("Not loaded, as they are not CSV, gzipped CSV, Parquet or XLSX: %.300s.", ", ".join(foreign))
    found = [
        _part(name.as_posix(), root / name, own, request)
        for table in _READERS
        for name, own in tables.items()
        if own and own.table == table
    ]
    if not found and (tables or not unwanted):
        raise SepsisdbError(
            f"{request.location} has no encounters* or events* file (CSV, Parquet or XLSX). If yours have "
            "other names, give them: --encounters 'stays*.csv' --events 'labs*.csv', or `files` in sepsisdb.toml."
        )
    others = [name.as_posix() for name in tables if not tables[name] and "readme" not in name.name.lower()]
    if request.is_scheduled:
        return [*found, *(Part(name, [root / name], partial(_refuse_unnamed, name)) for name in others)]
    if others:
        log.warning("Not loaded, as neither --encounters, --events nor `files` names them: %.300s.", ", ".join(others))
    return found


def _refuse_unnamed(name: str, connection: Connection) -> Iterator[Rows]:
    """Nobody reads a scheduled run's warnings, and a drop under a new name must not be lost."""
    raise UnnamedFile(
        f"{name} fits no pattern of its source. Rename it, or give it a pattern under `files` in sepsisdb.toml, "
        'with table = "none" to leave it out.'
    )


def _part(name: str, file: Path, own: FileOptions | None, request: Request) -> Part:
    settings = file_settings.as_json(request.options, own)
    return Part(name, [file], partial(read_file, file, own, request), settings=settings)


def _name_loaded(request: Request, unwanted: list[Path]) -> None:
    with request.warehouse() as connection:
        loads = connection.execute(
            "select format('{} (load {})', file, load_id) from raw.loads "
            "where source = ? and file in ? and undone_at is null order by load_id",
            [request.source, [name.as_posix() for name in unwanted]],
        ).fetchall()
    if loads:
        log.warning(
            "The settings now leave out files that were loaded: %.300s. Remove each with `sepsisdb undo LOAD_ID`.",
            ", ".join(load for (load,) in loads),
        )


def check_options(options: SourceOptions) -> None:
    for column in options.columns:
        if column not in COLUMNS and column.removesuffix("_unit") not in wide.concepts():
            cure = suggestion(column, COLUMNS | wide.concepts())
            raise SepsisdbError(f"'{column}' is neither a column of etav nor a concept. {cure}")
    for pattern, own in options.files.items():
        given = [*own.columns, *file_settings.computed_columns(own)] if own.table != "none" else []
        for column in given:
            known = set(_columns(own.table)) | (wide.concepts() if own.table == "events" else set())
            if column not in known and column.removesuffix("_unit") not in known & wide.concepts():
                cure = suggestion(column, known)
                raise SepsisdbError(f"The settings for {pattern}: '{column}' is not a column of {own.table}. {cure}")
            if given.count(column) > 1:
                raise SepsisdbError(f"The settings for {pattern} give {column} twice. Remove one.")


def read_file(
    file: Path, own: FileOptions | None, request: Request, connection: Connection, known: str = "raw.encounters"
) -> Iterator[Rows]:
    """The rows of one file. If no settings of its ``own`` say which table it is, its columns do.

    ``known`` is the relation in which rows look up their stay's time zone.
    """
    own_stays = f"from {known} where source = {literal(request.source)}"
    with scratch_folder(request.scratch) as scratch, _explaining(file):
        own = own or _table_by_headings(connection, file, request.options)
        if own.table == "none":
            raise SepsisdbError(f"The settings leave {file.name} out. To load it, name its `table` there.")
        options = file_settings.inherited(request.options, own)
        records, left_out = _open(connection, file, own, options, scratch)
        _name_unread(connection, records, own, options, file.name)
        if own.table == "encounters":
            yield Rows("encounters", encounters.select(connection, records, options, file.name), left_out)
        elif own.table == "locations":
            yield Rows("locations", locations.select(connection, records, options, file.name, own_stays), left_out)
        else:
            query = events.select(connection, records, options, file.name, own_stays)
            with in_any_order(connection), joined_as_written(connection):
                yield Rows("events", query, left_out)


@contextmanager
def _explaining(file: Path) -> Iterator[None]:
    try:
        yield
    except UnclearTimes as error:
        raise SepsisdbError(f"{file.name}: {error}") from None
    except MissingColumns as error:
        raise SepsisdbError(
            f"{error} If it has another name there, give it with --column NAME=HEADING, "
            "or under `columns` in sepsisdb.toml."
        ) from None


def _table_by_headings(connection: Connection, file: Path, options: SourceOptions) -> FileOptions:
    keys = ["occurred_at", "admitted_at", "arrived_at", "entered_at"]
    aliases = {name: as_list(headings) for name, headings in options.columns.items()}
    found = open_table(connection, file, ["encounter_id"], keys, aliases=aliases, encoding=options.encoding).headings
    if "occurred_at" in found or found.keys().isdisjoint(keys):
        return FileOptions(table="events")
    return FileOptions(table="locations" if "entered_at" in found else "encounters")


def _columns(table: str) -> list[str]:
    return [*_READERS[table].COLUMNS, *(_TIMES_OF_DAY[name] for name in _READERS[table].TIMES)]


def _open(
    connection: Connection, file: Path, own: FileOptions, options: SourceOptions, scratch: Path
) -> tuple[Table, int]:
    """The file's table, and how many rows its `where` has left out."""
    aliases = {name: as_list(headings) for name, headings in options.columns.items()}
    columns, computed = _columns(own.table), file_settings.computed_columns(own)
    if own.table == "events":
        columns += [name for name in aliases if name not in COLUMNS]
        aliases["unit"] = [*aliases.get("unit", []), *_UNIT_HEADINGS]
    mark = "," if options.decimal == "comma" else "."
    opened = partial(
        open_table, connection, file, aliases=aliases, encoding=options.encoding, decimal_mark=mark, scratch=scratch
    )
    refusals = []
    for key in _READERS[own.table].KEYS:
        required = [name for name in key if name not in computed]
        try:
            table = opened(required, [name for name in columns if name not in required])
        except MissingColumns as refusal:
            refusals.append(refusal)
        else:
            id_parts = {table.column_headed([heading]) for heading in as_list(own.event_id)} - set(columns)
            table, left_out = file_settings.apply(connection, table, own, file.name, mark)
            headings = {name: heading for name, heading in table.headings.items() if name not in id_parts}
            return _with_times_of_day(replace(table, headings=headings)), left_out
    raise refusals[0]


def _with_times_of_day(table: Table) -> Table:
    pairs = {day: time for day, time in _TIMES_OF_DAY.items() if {day, time} <= table.headings.keys()}
    if not pairs:
        return table
    joined = ", ".join(f"joined_time({day}, {time}) as {day}" for day, time in pairs.items())
    headings = {name: heading for name, heading in table.headings.items() if name not in pairs.values()}
    return replace(table, headings=headings, query=f"select * replace ({joined}) from ({table.query})")


def _name_unread(connection: Connection, table: Table, own: FileOptions, options: SourceOptions, file: str) -> None:
    kept = [table.column_headed(as_list(headings)) for headings in options.attributes.values()]
    read = {*_columns(own.table), *kept, *options.columns, options.watermark, "patient_id"}
    names = [
        name
        for name, heading in table.headings.items()
        if name not in read and not file_settings.mentions(own, heading)
    ]
    if own.table == "events":
        unread.name_lookalikes(connection, table, names, file)
    # In a wide file every other column is a measurement.
    if own.table != "events" or {"value", "occurred_at"} <= table.headings.keys():
        unread.name_others(table, own.table, [name for name in names if name not in COLUMNS], file)
