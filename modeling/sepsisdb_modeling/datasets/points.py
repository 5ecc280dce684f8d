"""Reads a task's prediction points, a batch of stays at a time."""

from collections.abc import Iterator, Sequence
from typing import Any

import duckdb
import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from sepsisdb_modeling.study import KEYS, is_query
from sepsisdb_warehouse import has_table, quoted
from sepsisdb_warehouse.connections import Connection
from sepsisdb_warehouse.errors import SepsisdbError

# Hours of stay per batch: about 300 MB of float features in a task with 300 columns.
BATCH_HOURS = 250_000

# For a query in which `points` is a task and `stays` is core.stays.
IS_COMPLETE = "points.hour between greatest(0, stays.first_recorded_hour) and stays.last_complete_hour"


def relation(task: str) -> str:
    """What follows `from` for a view of `tasks`, a `schema.table` or a query."""
    if not is_query(task):
        return ".".join(map(quoted, task.split(".") if "." in task else ["tasks", task]))
    try:
        kinds = [statement.type for statement in duckdb.extract_statements(task)]
    except duckdb.Error as error:
        raise SepsisdbError(f"Cannot read the study's query: {error}") from None
    if kinds != [duckdb.StatementType.SELECT]:
        raise SepsisdbError("A study's query must be one `select`.")
    return f"(\n{task.strip().rstrip(';')}\n)"


def named(task: str) -> str:
    """For a message."""
    return "the study's query" if is_query(task) else f"the task {task}"


def require_built(connection: Connection, source: str | None) -> list[str]:
    """The warehouse's sources. Refuses a warehouse that is not built, and a source that it does not hold."""
    if not has_table(connection, "core.stays"):
        raise SepsisdbError("The warehouse is not built yet. Run `sepsisdb build` first.")
    sources = [name for (name,) in connection.execute("select distinct source from core.stays order by 1").fetchall()]
    if source is not None and source not in sources:
        raise SepsisdbError(
            f"There is no source '{source}'. The warehouse has: {', '.join(sources) or 'none'}. "
            "If you have just loaded it, run `sepsisdb build`."
        )
    return sources


def is_built_by_this_version(connection: Connection) -> bool:
    """An earlier release's tables can be scored, but lack what labels and alerts need."""
    return (
        has_table(connection, "clinical.known_sepsis")
        and "acted_at" in connection.table("clinical.sepsis_onsets").columns
    )


def columns_of(connection: Connection, task: str) -> list[str]:
    try:
        return connection.sql(f"select * from {relation(task)}").columns
    except duckdb.Error as error:
        if is_query(task) or not isinstance(error, duckdb.CatalogException):
            raise SepsisdbError(f"Cannot read {named(task)}: {error}") from None
        raise SepsisdbError(f"The task {task} is not in the warehouse. Run `sepsisdb build`.") from None


def require_columns(task: str, present: Sequence[str], needed: Sequence[str]) -> None:
    if absent := [name for name in needed if name not in present]:
        cure = "Add them." if is_query(task) else "Add them, and build again."
        raise SepsisdbError(f"{_opening(task)} lacks the columns {', '.join(absent)}. {cure}")


def is_child(connection: Connection) -> str:
    """SQL for a row `stays` of core.stays. A warehouse that an earlier release built has only the age."""
    return (
        "stays.is_child"
        if "is_child" in connection.sql("from core.stays").columns
        else "coalesce(stays.age < 18, false)"
    )


def is_of_ages(connection: Connection, ages: str | None) -> str:
    return f"{is_child(connection)} = {ages == 'children'}"


def live_points(
    connection: Connection, task: str, features: Sequence[str], stay_keys: np.ndarray, ages: str | None = None
) -> pd.DataFrame:
    """The keys and these features, at the completed hours of those of these sorted stays that are of the `ages`."""
    keys = {"stay_key": "points.stay_key", "hour": "points.hour", "patient_key": "stays.patient_key"}
    columns = {name: f"points.{quoted(name)}" for name in features} | keys
    query = (
        f"select {', '.join(columns.values())} from {of_stays(relation(task), stay_keys)} as points "
        f"join core.stays on stays.stay_key = points.stay_key where {IS_COMPLETE} and {is_of_ages(connection, ages)}"
    )
    try:
        fetched = connection.execute(query).fetchnumpy()
    except (duckdb.BinderException, duckdb.CatalogException):
        require_columns(task, columns_of(connection, task), features)
        raise
    return in_order({name: fetched.pop(key) for name, key in zip(columns, list(fetched), strict=True)}, task)


def batches(stay_keys: ArrayLike, hours: ArrayLike) -> Iterator[np.ndarray]:
    """Splits sorted stays into runs of about BATCH_HOURS."""
    starts = np.flatnonzero(np.diff(np.cumsum(hours) // BATCH_HOURS)) + 1
    return filter(len, np.split(np.asarray(stay_keys), starts))


def of_stays(table: str, stay_keys: np.ndarray) -> str:
    """The table's rows for sorted stays.

    The constants reach through a view's windows. The join lets the scans below them skip what lies between the stays.
    """
    listed = ", ".join(map(str, stay_keys))
    return (
        f"(from {table} semi join (select unnest([{listed}]::bigint[]) as stay_key) as wanted using (stay_key) "
        f"where stay_key between {stay_keys[0]} and {stay_keys[-1]} and stay_key in ({listed}))"
    )


def in_order(columns: dict[str, Any], task: str) -> pd.DataFrame:
    """A query's columns as a frame sorted by stay and hour, which must identify its rows. Empties `columns`."""
    stay, hour = columns["stay_key"], columns["hour"]
    order = np.lexsort((hour, stay))
    if ((np.diff(stay[order]) == 0) & (np.diff(hour[order]) == 0)).any():
        raise SepsisdbError(f"{_opening(task)} has several rows for one stay and hour. Keep one.")
    return pd.DataFrame({name: _values(name, columns.pop(name), task)[order] for name in list(columns)}, copy=False)


def _opening(task: str) -> str:
    return "T" + named(task)[1:]


def _values(name: str, column: np.ndarray, task: str) -> np.ndarray:
    """Numbers and flags become floating point, so that null is NaN whatever the batch holds."""
    values, is_null = np.ma.getdata(column), np.ma.getmask(column)
    if name in KEYS:
        return values.astype(np.int64)
    if values.dtype == object:
        return np.where(is_null, np.array(None), values)
    if values.dtype.kind not in "fiub":
        raise SepsisdbError(
            f"The column {name.rpartition('.')[2]} of {named(task)} is no number, flag or text. "
            "Cast it, or leave it out of the study's features."
        )
    return np.where(is_null, np.nan, values)
