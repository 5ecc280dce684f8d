"""Tells from a source's earlier loads which of its files are new."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

import xxhash

from sepsisdb_etl.sources.contract import Part, Request
from sepsisdb_warehouse.connections import Connection, literal
from sepsisdb_warehouse.source_options import SourceOptions


@dataclass(frozen=True)
class Identity:
    """The columns of ``raw.loads`` by which a part is known again."""

    file: str
    checksum: str
    file_stamp: str
    path: str | None
    """Only a part that is one file has one."""


class LoadHistory:
    """A source's loads. An undone one is forgotten, unless ``skip_undone``: then its file is never new."""

    def __init__(self, connection: Connection, source: str, skip_undone: bool = False) -> None:
        self.watermark: str | None = None
        self._checksums_by_stamp: dict[str, str] = {}
        self._names_by_checksum: dict[str, set[str]] = defaultdict(set)
        self._latest_by_name: dict[str, Identity] = {}
        self._latest_by_place: dict[str, Identity] = {}
        self._left_out: set[str] = set()
        self._settings: dict[tuple[str, str], dict[int, str | None]] = defaultdict(dict)
        for *columns, load_id, settings, watermark, is_undone in connection.execute(
            "select file, checksum, file_stamp, path, load_id, settings, watermark, undone_at is not null "
            f"from raw.loads where source = {literal(source)} order by load_id"
        ).fetchall():
            identity = Identity(*columns)
            self._checksums_by_stamp[identity.file_stamp] = identity.checksum
            if not is_undone:
                self.add(identity)
                self._settings[identity.file, identity.checksum][load_id] = settings
            elif skip_undone:
                self._left_out.add(identity.checksum)
            if skip_undone or not is_undone:
                self.watermark = watermark

    def identify(self, part: Part, request: Request) -> Identity:
        """A file keeps the name of its earlier loads, whether it is given alone or in a folder."""
        stamp, path = _stamp(part.files), _path(part, request)
        earlier = self._latest_by_place.get(path or "")
        checksum = self._checksums_by_stamp.get(stamp) or _checksum(part)
        return Identity(earlier.file if earlier else part.name, checksum, stamp, path)

    def is_new(self, identity: Identity) -> bool:
        """Content that was loaded before is new only where a file changes back to it, as a census can."""
        if identity.checksum in self._left_out:
            return False
        if not (names := self._names_by_checksum.get(identity.checksum)):
            return True
        if not identity.path or identity.file not in names:
            return False
        here = self._latest_by_place.get(identity.path) or self._latest_by_place.get(identity.file_stamp)
        return all(
            not load or load.checksum != identity.checksum for load in (here, self._latest_by_name[identity.file])
        )

    def read_otherwise(self, identity: Identity, part: Part, options: SourceOptions) -> list[int]:
        """The loads of this file that had other settings. One that recorded none had no settings by file."""
        return [
            load_id
            for load_id, settings in self._settings[identity.file, identity.checksum].items()
            if part.settings not in (None, settings)
            and (settings or options.files or options.read_again or part.has_editions)
        ]

    def add(self, identity: Identity) -> None:
        self._names_by_checksum[identity.checksum].add(identity.file)
        self._latest_by_name[identity.file] = self._latest_by_place[identity.path or identity.file_stamp] = identity
        self._left_out.discard(identity.checksum)


def _path(part: Part, request: Request) -> str | None:
    if len(part.files) != 1:
        return None
    [file] = part.files
    if file.is_relative_to(request.scratch):  # It was unpacked from an archive.
        return str(request.path.resolve() / part.name)
    return str(file.parent.resolve() / file.name)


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
