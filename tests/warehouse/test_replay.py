"""A recorded build is sent again only while the warehouse answers as it did."""

from types import SimpleNamespace

import pytest

from sepsisdb_warehouse import Warehouse, replay

NODES = {
    "copy": "create or replace table copy as from numbers",
    "total": "create or replace table total as select sum(x) from copy",
    "no_negatives": "select count(*) from copy where x < 0",
}
MANIFEST = SimpleNamespace(
    nodes={name: SimpleNamespace(name=name, config=SimpleNamespace(materialized="table")) for name in NODES},
    functions={},
    files={},
    parent_map={"copy": [], "a_view": ["copy"], "total": ["a_view"], "no_negatives": ["copy"]},
)


@pytest.fixture
def draft(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with Warehouse.locate().draft() as draft:
        (draft.work_folder / "dbt").mkdir()
        execute(draft, "create table numbers as select 1 as x; update meta.last_dbt_run set had_few_stays = true")
        yield draft


def execute(draft, statement):
    with draft.connect() as connection:
        return connection.execute(statement).fetchall()


def record(draft):
    recording = replay.Recording()
    for number, (recording.node, sql) in enumerate(NODES.items()):
        with draft.connect() as connection:
            cursor = replay.RecordedCursor(connection, number, recording).execute(sql)
            if sql.startswith("select"):
                cursor.fetchall()
    replay.store(draft, "project", MANIFEST, recording)


def test_new_rows_are_built_until_the_project_or_an_answer_differs(draft):
    record(draft)
    execute(draft, "insert into numbers values (2)")
    assert replay.replay(draft, "project").keys() == NODES.keys()
    assert execute(draft, "from total") == [(3,)]
    assert replay.replay(draft, "edited project") is None
    execute(draft, "insert into numbers values (-5)")
    assert replay.replay(draft, "project") is None


def test_a_recording_that_failed_is_not_tried_again(draft):
    record(draft)
    execute(draft, "alter table numbers rename to gone")
    assert replay.replay(draft, "project") is None
    execute(draft, "alter table gone rename to numbers")
    assert replay.replay(draft, "project") is None


@pytest.mark.parametrize("model", ["select '{{ run_started_at }}'", "{{ config(post_hook='insert into log') }}"])
def test_a_users_model_with_a_clock_or_a_hook_is_left_to_dbt(draft, tmp_path, model):
    (tmp_path / "dbt").mkdir()
    (tmp_path / "dbt" / "dbt_project.yml").write_text("name: hospital")
    (tmp_path / "dbt" / "mine.sql").write_text(model)
    record(draft)
    assert replay.replay(draft, "project") is None


@pytest.mark.parametrize(("folder", "is_repeated"), [("models", True), ("linked", False), ("../common", False)])
def test_a_model_whose_edits_would_go_unnoticed_is_left_to_dbt(draft, tmp_path, monkeypatch, folder, is_repeated):
    project = tmp_path / "dbt"
    (project / "models").mkdir(parents=True)
    (project / "dbt_project.yml").write_text("name: hospital")
    (tmp_path / "common").mkdir()
    (project / "linked").symlink_to(tmp_path / "common")
    (model := project / folder / "mine.sql").write_text("select 1")
    file = SimpleNamespace(project_name="hospital", path=SimpleNamespace(full_path=str(model)))
    monkeypatch.setitem(MANIFEST.files, "mine", file)
    record(draft)
    assert (replay.replay(draft, "project") is not None) == is_repeated


@pytest.mark.parametrize(("order", "is_repeated"), [("", True), ("order by rowid", False)])
def test_the_order_of_an_answer_counts_only_where_it_was_asked_for(draft, monkeypatch, order, is_repeated):
    monkeypatch.setitem(NODES, "no_negatives", f"select x from numbers {order}")
    execute(draft, "insert into numbers values (2)")
    record(draft)
    execute(draft, "create or replace table numbers as select unnest([2, 1]) as x")
    assert (replay.replay(draft, "project") is not None) == is_repeated
