"""What a reader is given and what it gives back.

A reader is a module with ``parts(request: Request) -> Iterable[Part]``. It only finds files there;
they are read later, and only if the warehouse does not hold them yet.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

import duckdb

from sepsisdb_warehouse.errors import SepsisdbError
from sepsisdb_warehouse.source_options import SourceOptions

_BYTES_PER_THREAD = 512 * 2**20


class UnnamedFile(SepsisdbError):
    """A feed's table that fits none of its source's patterns."""


@dataclass(frozen=True)
class Request:
    location: str
    """The path or URL as the user gave it."""
    source: str
    options: SourceOptions
    scratch: Path
    """A private folder that lasts until the load ends."""
    warehouse: Callable[[], duckdb.DuckDBPyConnection]
    """Opens the warehouse for reading, for a source that has no files to tell what is new."""
    watermark: str | None = None
    """What the source's latest load left for the next one."""
    vars: Mapping[str, Any] = field(default_factory=dict)
    """The settings' dbt variables, some of which say which items to read."""
    is_scheduled: bool = False
    """Whether this is a run's load, which leaves out the files whose loads were undone."""
    is_unfinished: Callable[[Path], bool] = lambda file: False
    """Whether a file may still be being written. A part that has one waits, so leave it out of a part of many."""
    has_memory_limit: bool = False
    """Whether the settings state one."""

    @property
    def path(self) -> Path:
        return Path(self.location).expanduser()


@dataclass(frozen=True)
class Rows:
    table: Literal[
        "encounters",
        "events",
        "locations",
        "load_items",
        "unread_records",
        "fhir_resources",
        "hl7_statements",
        "load_files",
    ]
    query: str
    """A select whose columns are any of the raw table's, by name, without ``load_id`` and ``source``."""
    filtered: int = 0
    """How many rows the user's `where` has left out."""

    @property
    def are_of_patients(self) -> bool:
        return self.table not in ("load_items", "unread_records", "load_files")


@dataclass(frozen=True)
class Part:
    """What is loaded once or not at all: one row of ``raw.loads``."""

    name: str
    files: Sequence[Path]
    """Their content is the part's identity."""
    read: Callable[[duckdb.DuckDBPyConnection], Iterator[Rows]]
    """Each query is run before the next is asked for. It may make temporary tables and views.

    The variable ``load_id`` is this load's: one that is read again must not take later loads for its past.
    """
    watermark: str | None = None
    content: Callable[[], Iterable[bytes]] | None = None
    """Replaces the files' bytes as the identity, where the same data comes packed in several ways."""
    picks_items: bool = False
    """Whether the mappings decide what is read. Such a part lists its items, and is read again if theirs change."""
    uses_mappings: bool = False
    """Whether the mappings help to choose among a row's several names."""
    settings: str | None = None
    """How it is read, so that a change is noticed."""
    has_editions: bool = False
    """Whether ``settings`` is the reader's edition. A load that recorded none was then read by an earlier one."""


@contextmanager
def in_any_order(connection: duckdb.DuckDBPyConnection) -> Iterator[None]:
    """Around the ``Rows`` of a large table, whose storing takes half as long again if they must keep their order."""
    connection.execute("set preserve_insertion_order = false")
    try:
        yield
    finally:
        connection.execute("reset preserve_insertion_order")


@contextmanager
def joined_as_written(connection: duckdb.DuckDBPyConnection) -> Iterator[None]:
    """Around SQL over text files, which must have the larger side of each join on the left.

    DuckDB takes a file that it has not sniffed for 42 rows, and would else choose it as the side to hold in memory.
    For so few rows it would also make an asof join compare every pair.
    """
    connection.execute(
        "set disabled_optimizers = 'join_order, build_side_probe_side'; set asof_loop_join_threshold = 0"
    )
    try:
        yield
    finally:
        connection.execute("reset disabled_optimizers; reset asof_loop_join_threshold")


@contextmanager
def in_bounded_memory(connection: duckdb.DuckDBPyConnection, request: Request) -> Iterator[None]:
    """Around SQL that can spill to disk. DuckDB otherwise keeps all that it has read until most of memory is full."""
    if request.has_memory_limit:
        yield
        return
    [(usual, bounded)] = connection.execute(f"""
        select
            current_setting('memory_limit') as usual,
            least(parse_formatted_bytes(usual), greatest(current_setting('threads'), 2) * {_BYTES_PER_THREAD})
    """).fetchall()
    connection.execute(f"set memory_limit = '{bounded} bytes'")
    try:
        yield
    finally:
        connection.execute(f"set memory_limit = '{usual}'")
