"""Kills `sepsisdb run` at random moments, and starves it of disk.

Each time the warehouse must be in its last good state, and the next run must finish the job with nothing doubled.
The run starts from a spare, and a backup that has the published file open must never see it change.
"""

import hashlib
import os
import random
import resource
import shutil
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

import sepsisdb
from benchmarks.harness import arguments
from sepsisdb_warehouse import Warehouse, spare

TABLES = {
    "raw.loads": "source, file, events",
    "raw.events": "encounter_id, occurred_at, attribute, value",
    "core.hourly": "encounter_id, hour, round(heart_rate, 6)",
    "live.hourly_scores": "encounter_id, hour, sofa",
    "ml.predictions": "encounter_id, hour, target, kind, round(probability, 6)",
}


class Job:
    """A folder with a warehouse, and a feed whose one new extract is still to be loaded."""

    def __init__(self, folder: Path, warehouse: Path) -> None:
        self.folder, self.warehouse, self.db = folder, warehouse, folder / "sepsis.duckdb"
        sepsisdb.simulate(folder / "feed", stays=20, seed=99)
        (folder / "sepsisdb.toml").write_text("[sources.synthetic]\npath = 'feed'")
        self.reset()
        self.before = self.state()
        self.finish()
        self.after = self.state()
        assert self.after != self.before
        # The first run is the slowest. Kills that were timed by it would mostly come after a later one had ended.
        self.reset()
        start = time.perf_counter()
        self.finish()
        self.seconds = time.perf_counter() - start

    def reset(self) -> None:
        """The write leaves a spare, if the warehouse is large enough."""
        self.db.unlink(missing_ok=True)
        shutil.copy(self.warehouse, self.db)
        with Warehouse.locate(self.db).write() as connection:
            connection.execute("create table reset_at as select now()")

    def has_spare(self) -> bool:
        return (self.folder / ".sepsis.duckdb.work" / "spare").exists()

    def start(self, largest_file: int = resource.RLIM_INFINITY) -> subprocess.Popen[bytes]:
        return subprocess.Popen(
            [sys.executable, "-m", "sepsisdb", "run"],
            cwd=self.folder,
            env={name: value for name, value in os.environ.items() if not name.startswith("SEPSISDB_")},
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (largest_file, largest_file)),
        )

    def finish(self) -> None:
        assert self.start().wait() == 0

    def kill_at(self, share: float) -> str:
        process = self.start()
        time.sleep(share * self.seconds)
        process.kill()
        has_ended, outcome = process.wait() == 0, self.outcome()
        return "ended before the kill" if has_ended else outcome

    def starve(self, share: float) -> str:
        """Let no file grow past a size near the warehouse's, so that copying, loading or building fails."""
        self.start(int(self.warehouse.stat().st_size * (0.9 + 0.4 * share))).wait()
        return self.outcome()

    def outcome(self) -> str:
        state = self.state()
        assert state in (self.before, self.after), "the warehouse is in neither the old state nor the new"
        return "unchanged" if state == self.before else "already published"

    def state(self) -> list[object]:
        with sepsisdb.connect(self.db) as connection:
            return [
                connection.execute(f"select count(*), sum(hash({columns})) from {table}").fetchall()
                for table, columns in TABLES.items()
            ]


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--kills", type=int, default=100)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    kills, rng = 1 if options.quick else options.kills, random.Random(options.seed)
    with tempfile.TemporaryDirectory() as scratch:
        warehouse = Path(scratch, "start", "sepsis.duckdb")
        sepsisdb.demo(warehouse, stays=300, studies=["tan-mortality"])
        with Warehouse.locate(warehouse).write() as connection:
            connection.execute(f"create table ballast as select hash(range) from range({spare.SMALLEST_BYTES // 8})")
        job = Job(Path(scratch), warehouse)
        for name, fault, times in (("kill -9", job.kill_at, kills), ("no room", job.starve, max(kills // 10, 1))):
            outcomes: Counter[str] = Counter()
            for _ in range(times):
                job.reset()
                assert job.has_spare()
                with job.db.open("rb") as backup:
                    digest = hashlib.file_digest(backup, "sha256").digest()
                    outcomes[fault(rng.random())] += 1
                    job.finish()
                    with Warehouse.locate(job.db).write():
                        pass
                    backup.seek(0)
                    assert hashlib.file_digest(backup, "sha256").digest() == digest, "a reader saw its file change"
                assert job.state() == job.after, "the next run did not give the result of an undisturbed one"
            print(f"{name}, {times} times: {dict(outcomes)}. The next run finished the job every time.", flush=True)


if __name__ == "__main__":
    main()
