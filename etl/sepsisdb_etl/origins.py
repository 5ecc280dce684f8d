"""Where the loads that left items unread came from, and which of them the mappings have changed since."""

import json
from dataclasses import dataclass

from sepsisdb_etl.sources.contract import Request
from sepsisdb_etl.sources.databases.reader import define_items
from sepsisdb_etl.sources.options import SourceOptions
from sepsisdb_etl.warehouse.connections import Connection, literal

_OPTIONS = ("timezone", "date_order", "decimal", "encoding")


@dataclass(frozen=True)
class Origin:
    source: str
    format: str
    location: str
    options: str
    """As JSON."""

    @property
    def source_options(self) -> SourceOptions:
        return SourceOptions(**json.loads(self.options))


def location_of(request: Request) -> str:
    return str(request.path.resolve())


def remember(connection: Connection, load_id: int, request: Request, has_items: bool = True) -> None:
    """Note where a load's files are now. It keeps the options that it was first read with."""
    location = literal(location_of(request))
    options = literal(json.dumps({name: getattr(request.options, name) for name in _OPTIONS}))
    connection.execute(
        f"update raw.load_origins set location = {location} where load_id = {load_id}; "
        f"insert into raw.load_origins select {load_id}, {location}, {options}, {has_items} "
        f"where {load_id} not in (select load_id from raw.load_origins)"
    )


def outdated(connection: Connection, source: str | None) -> dict[Origin, dict[str, tuple[int, str]]]:
    """The loads that today's mappings would read otherwise: by origin and checksum, each one's id and file."""
    live = "raw.loads join raw.load_origins using (load_id) where undone_at is null"
    found: dict[Origin, dict[str, tuple[int, str]]] = {}
    for name, format in connection.execute(f"select distinct source, format from {live} order by all").fetchall():
        if source not in (None, name):
            continue
        define_items(connection, format, name)
        for location, options, checksum, load_id, file in connection.execute(f"""
            select location, options, checksum, load_id, file
            from {live} and source = {literal(name)} and format = {literal(format)} and if(
                has_items,
                load_id in (
                    select load_id
                    from raw.load_items as seen
                    left join items on lower(seen.attribute) = items.item
                    where seen.read_as is distinct from items.read_as
                ),
                exists (from items where is_users)
            )
            order by load_id
        """).fetchall():
            found.setdefault(Origin(name, format, location, options), {})[checksum] = load_id, file
    return found
