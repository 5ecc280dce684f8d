"""Time, memory and disk of each step as the warehouse grows, and the cost of a scheduled run on it."""

import os
import shutil
import tempfile
from pathlib import Path

import duckdb

import sepsisdb
from benchmarks.harness import Cost, arguments, timed, timed_commands
from sepsisdb_warehouse import Warehouse

STUDY = "high-risk-sepsis"
WARD_STAYS = 500
# The first small build is dbt's, and finds the stays all over the tables. Later ones are repeated.
NEW_HOURS = 4
# DuckDB's own limit. Python, dbt and the model come on top, within 8 GiB in all.
SETTINGS = "memory_limit = '5GB'\n[sources.synthetic]\npath = 'feed'"


def write_ward(folder: Path) -> None:
    """Stays that are still open after their first day, and in files of their own their next hours."""
    sepsisdb.simulate(folder, WARD_STAYS, seed=1, format="parquet")
    with duckdb.connect() as connection:
        connection.execute(f"""
            create table stays as
            select *, timestamp '2026-01-01' - admitted_at as shift from '{folder}/encounters*.parquet';
            create table events as
            select encounter_id, occurred_at + shift as occurred_at, attribute, value, event.unit
            from '{folder}/events*.parquet' as event join stays using (encounter_id)
            where occurred_at >= admitted_at;
            copy (select encounter_id, admitted_at + shift as admitted_at, age from stays)
                to '{folder}/encounters-ward.csv';
            copy (from events where occurred_at < '2026-01-02') to '{folder}/events-ward.csv';
        """)
        for hour in range(NEW_HOURS):
            connection.execute(f"""
                copy (
                    select * replace (occurred_at + interval 1 day as occurred_at)
                    from events where date_trunc('hour', occurred_at) = timestamp '2026-01-01' + to_hours({hour})
                ) to '{folder}/events-hour-{hour}.csv'
            """)


def measure(folder: Path, stays: int) -> None:
    db, feed, ward = folder / "sepsis.duckdb", folder / "feed", folder / "ward"
    (folder / "sepsisdb.toml").write_text(SETTINGS)
    os.environ["SEPSISDB_CONFIG"] = str(folder / "sepsisdb.toml")
    events = sepsisdb.simulate(feed, stays, format="parquet").events
    write_ward(ward)
    for file in ward.glob("*-ward.csv"):
        shutil.move(file, feed)
    print(f"\n{stays:,} stays, {events:,} events")

    def show(step: str, cost: Cost) -> None:
        memory = f"{cost.peak_gib:6.2f} GiB memory" if cost.peak_gib else " " * 17
        print(f"  {step:<32}{cost.seconds:9.1f} s {memory} {db.stat().st_size / 2**30:6.2f} GiB on disk", flush=True)

    show("load", timed_commands(db, ["load", "etav", feed, "--source", "synthetic"]))
    show("build", timed_commands(db, ["build"]))
    show(f"train {STUDY}", timed_commands(db, ["train", STUDY]))
    show(f"score {STUDY}", timed_commands(db, ["score", STUDY]))
    timed_commands(db, ["run"])
    show("run, nothing new", timed_commands(db, ["run"]))
    for hour in range(NEW_HOURS):
        shutil.move(ward / f"events-hour-{hour}.csv", feed)
        show(f"run, new hour {hour + 1} of {WARD_STAYS} stays", timed_commands(db, ["run"]))
    show("  of which publishing", Cost(timed(lambda: publish_unchanged(db))[0].seconds))


def publish_unchanged(db: Path) -> None:
    with Warehouse.locate(db).write():
        pass


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--stays", type=int, nargs="+", default=[5_000, 50_000], help="500000 needs 55 GiB of disk")
    options = parser.parse_args()
    for stays in [1_000] if options.quick else options.stays:
        with tempfile.TemporaryDirectory() as folder:
            measure(Path(folder), stays)


if __name__ == "__main__":
    main()
