"""A scheduled run sets a bad file aside, and loads the others."""

import gzip
import os
import signal
import threading

import pytest

import sepsisdb
from sepsisdb_etl.loading.feeds import WHOLE_FEED, SetAside, load_feeds
from sepsisdb_etl.sources import etav
from sepsisdb_etl.sources.contract import Rows
from sepsisdb_warehouse import Warehouse

STAYS = "encounter_id,admitted_at,unit\nV1,2024-01-01 00:00,{}\n"
EVENTS = "encounter_id,occurred_at,attribute,value\n" + "V1,2024-01-01 01:00,note,PRIVATE\n" * 5000
BAD_FILES = {
    "events-empty.csv": b"",
    "events-columns.csv": b"V1,2024-01-01 01:00,note,PRIVATE\n",
    "events-ragged.csv": EVENTS.encode() + b"V1,2024-01-01 01:00,note,PRIVATE,a,b\n",
    "events-cut.csv.gz": gzip.compress(EVENTS.encode(), mtime=0)[:-40],
    "events-noise.parquet": b"PAR1 PRIVATE PAR1",
    "events-noise.xlsx": b"PK PRIVATE",
}


@pytest.fixture
def feed(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "sepsisdb.toml").write_text("[sources.ward]\npath = 'feed'\n")
    (tmp_path / "feed").mkdir()
    return tmp_path / "feed"


def run():
    """The files that were loaded, and those set aside."""
    with Warehouse.locate().draft() as draft:
        outcomes = list(load_feeds(draft))
    return tuple({each.file for each in outcomes if isinstance(each, SetAside) == wanted} for wanted in (False, True))


def rows(query):
    with sepsisdb.connect() as connection:
        return connection.execute(query).fetchall()


def reported():
    return {file for (file,) in rows("select file from raw.set_aside where reason is not null")}


def test_bad_files_are_reported_until_mended_or_removed_and_cost_an_idle_run_no_copy(feed):
    for name, content in BAD_FILES.items():
        (feed / name).write_bytes(content)
    (feed / "encounters.csv").write_text(STAYS.format("A"))
    (feed / "events-good.csv").write_text(EVENTS)
    with pytest.raises(sepsisdb.SepsisdbError):
        sepsisdb.load("etav", feed, "ward")

    assert run() == ({"encounters.csv", "events-good.csv"}, set(BAD_FILES))
    assert rows("select count(*) from raw.events") == [(5000,)]
    assert reported() == set(BAD_FILES)
    assert "PRIVATE" not in str(rows("from raw.set_aside"))

    published = Warehouse.locate().path.stat()
    assert run() == (set(), set(BAD_FILES))
    assert Warehouse.locate().path.stat().st_ino == published.st_ino

    (feed / "events-empty.csv").write_text(EVENTS.replace("01:00", "02:00"))
    (feed / "events-noise.xlsx").unlink()
    left = set(BAD_FILES) - {"events-empty.csv", "events-noise.xlsx"}
    assert run() == ({"events-empty.csv"}, left)
    assert reported() == left


def test_a_change_of_settings_can_mend_a_file(feed):
    (feed / "encounters.csv").write_text(STAYS.replace("encounter_id", "visit"))
    assert run() == (set(), {"encounters.csv"})
    with (feed.parent / "sepsisdb.toml").open("a") as settings:
        settings.write("columns = {encounter_id = 'visit'}")
    assert run() == ({"encounters.csv"}, set())


@pytest.mark.parametrize("is_taken_out_meanwhile", [False, True])
def test_a_mended_file_keeps_its_place_before_newer_ones(feed, is_taken_out_meanwhile):
    (feed / "encounters-9.csv").write_text("")
    (feed / "encounters-10.csv").write_text(STAYS.format("new"))
    run()
    if is_taken_out_meanwhile:
        (feed / "encounters-9.csv").unlink()
        assert run() == (set(), set())
    (feed / "encounters-9.csv").write_text(STAYS.format("old"))
    assert run() == ({"encounters-9.csv"}, set())
    assert rows("select unit from raw.encounters order by load_id") == [("old",), ("new",)]
    assert run() == (set(), set())


def test_the_next_extract_under_a_reused_name_is_the_newest(feed):
    for name, text in [("icu", STAYS.format(1)), ("icu", ""), ("ward", STAYS.format(2)), ("icu", STAYS.format(3))]:
        (feed / f"encounters-{name}.csv").write_text(text)
        run()
    assert rows("select unit from raw.encounters order by load_id") == [("1",), ("2",), ("3",)]


def test_a_missing_folder_or_a_database_that_is_down_stops_no_other_feed(feed):
    (feed / "encounters.csv").write_text(STAYS.format("A"))
    (feed.parent / "sepsisdb.toml").write_text(f"""
        sources.gone.path = 'nowhere'
        sources.ward.path = 'feed'
        [sources.down]
        format = 'sql'
        path = 'postgresql+psycopg://me:SECRET@/db?host={feed}'
        encounters_query = 'select 1'
        events_query = 'select 1'
    """)
    assert run() == ({"encounters.csv"}, {WHOLE_FEED})
    assert rows("select source, reason from raw.set_aside order by 1") == [
        ("down", "unreadable as sql"),
        ("gone", "not found"),
    ]
    (feed.parent / "sepsisdb.toml").write_text("sources.gone.path = 'nowhere'")
    (feed.parent / "nowhere").mkdir()
    assert run() == (set(), set())
    assert reported() == set()


def test_a_feed_is_quiet_until_it_holds_a_table(feed):
    for name in (".gitkeep", "next.part", "events-2.csv.tmp", "README.txt"):
        (feed / name).write_text("x")
    assert sepsisdb.run() == [{"step": "nothing_new"}]
    (feed / "labs.csv").write_text(EVENTS)
    assert run() == (set(), {WHOLE_FEED})


def test_a_fhir_feed_of_xml_is_named(feed, caplog):
    (feed.parent / "sepsisdb.toml").write_text("[sources.ward]\nformat = 'fhir'\npath = 'feed'\n")
    assert run() == (set(), set())
    (feed / "bundle.xml").write_text("<Bundle/>")
    assert run() == (set(), {WHOLE_FEED})
    assert "XML is not read" in caplog.text


def test_a_name_that_is_not_text_stops_no_other_file(feed):
    (feed / "encounters.csv").write_text(STAYS.format("A"))
    (feed / os.fsdecode(b"events-m\xe4rz.csv")).write_text(EVENTS)
    for loaded in ({"encounters.csv"}, set()):
        assert run() == (loaded, {r"events-m\xe4rz.csv"})


def test_ctrl_c_during_a_query_stops_the_run_and_blames_no_file(feed, monkeypatch):
    def interrupted(path, table, request, connection):
        threading.Timer(0.2, signal.raise_signal, [signal.SIGINT]).start()
        yield Rows("encounters", "select max(hash(range)) as encounter_id from range(1000000000)")

    (feed.parent / "sepsisdb.toml").write_text("threads = 1\nsources.ward.path = 'feed'")
    monkeypatch.setattr(etav, "read_file", interrupted)
    (feed / "encounters.csv").write_text(STAYS.format("A"))
    usual = signal.signal(signal.SIGINT, signal.default_int_handler)  # A background job ignores it.
    try:
        with pytest.raises(KeyboardInterrupt):
            run()
    finally:
        signal.signal(signal.SIGINT, usual)
    assert not Warehouse.locate().path.exists()


def test_an_old_list_of_stays_that_comes_zipped_is_not_the_later_statement(feed):
    for name, content in {
        "encounters-1.csv": STAYS.format("ED").encode(),
        "encounters-2.csv": STAYS.format("ICU").encode(),
        "encounters-again.csv.gz": gzip.compress(STAYS.format("ED").encode()),
        "encounters-saved.csv": STAYS.format("ED").replace(",", ";").encode(),
    }.items():
        (feed / name).write_bytes(content)
        run()
    with sepsisdb.connect() as connection:
        assert connection.execute("select unit from raw.encounters order by load_id").fetchall() == [("ED",), ("ICU",)]


@pytest.mark.slow
def test_erasure_forgets_a_file_that_was_set_aside_under_the_patients_id(feed):
    (feed / "encounters.csv").write_text(STAYS.format("ED"))
    for name in ("events-V1.csv", "events-V12.csv"):
        (feed / name).write_text(name)
    run()
    sepsisdb.erase(stay="V1")
    with sepsisdb.connect() as connection:
        assert connection.execute("select file from raw.set_aside").fetchall() == [("events-V12.csv",)]


def test_a_drop_that_fits_no_pattern_is_set_aside_until_a_pattern_leaves_it_out(feed):
    (feed / "encounters.csv").write_text(STAYS.format("A"))
    (feed / "labs (1).csv").write_text(EVENTS)
    assert run() == ({"encounters.csv"}, {"labs (1).csv"})
    assert rows("select reason from raw.set_aside") == [("fits no pattern",)]

    with (feed.parent / "sepsisdb.toml").open("a") as settings:
        settings.write("read_again = true\nfiles.'labs*'.table = 'none'\n")
    (feed / "copy.csv").write_text(STAYS.format("A"))
    assert run() == (set(), set())
    assert not reported()


def test_a_file_that_was_loaded_by_hand_and_fits_no_pattern_is_not_read_again(feed):
    (feed / "encounters.csv").write_text(STAYS.format("A"))
    (feed / "labs.csv").write_text(EVENTS)
    run()
    sepsisdb.load("etav", feed / "labs.csv", "ward")
    with (feed.parent / "sepsisdb.toml").open("a") as settings:
        settings.write("read_again = true\n")

    assert run() == (set(), set())
    assert rows("select count(*) from raw.events") == [(5000,)]
