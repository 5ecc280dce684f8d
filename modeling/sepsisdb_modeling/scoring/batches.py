"""Scores the stays that changed since a model last saw them, and appends what is new or revised."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from tqdm import tqdm

from sepsisdb_modeling import ml_tables, registry
from sepsisdb_modeling.datasets import onsets, points
from sepsisdb_modeling.model import Model
from sepsisdb_modeling.scoring import drift, explanations, staleness
from sepsisdb_modeling.scoring.alerts import Watcher, fill_outbox
from sepsisdb_warehouse.connections import Connection
from sepsisdb_warehouse.errors import SepsisdbError
from sepsisdb_warehouse.settings import Settings

# Sums taken in another order can round a feature the other way. That is not a revision.
NOISE = 1e-6


@dataclass(frozen=True)
class Scoring:
    """What one model added to ml.predictions and ml.alerts. `stays` is the number that it had to look at."""

    model_id: str
    stays: int = 0
    predictions: int = 0
    alerts: int = 0
    training_caveat: str | None = None
    withheld: str | None = None
    """Why the model sounds no alert at all, in some or all of the sources that were scored."""


def score(
    connection: Connection, settings: Settings, name: str, source: str | None = None, explain: str | None = None
) -> Scoring:
    """Scores with a study's promoted model, or with the model of that id, on a writable connection."""
    if explain not in (None, "all", "alerts", "none"):
        raise SepsisdbError(f"Cannot explain {explain!r}. Choose all, alerts or none.")
    model = registry.load_model(connection, name)
    stays = staleness.changed_stays(connection, model, source)
    vanished = staleness.vanished_stays(connection, model)
    if stays.empty and not vanished:
        return Scoring(model.model_id)
    onsets.record_own(connection, model.design)
    run = _Run(connection, settings, model, explain or model.design.explain)
    if vanished:
        run.withdraw_stays(vanished)
    with tqdm(desc=f"Scoring {model.model_id}", total=len(stays), unit="stay", leave=False, disable=None) as progress:
        for source_name, group in stays.groupby("source"):
            for batch in points.batches(group["stay_key"].to_numpy(), group["hours"].to_numpy()):
                run.score(str(source_name), group[group["stay_key"].between(batch[0], batch[-1])])
                progress.update(len(batch))
            run.store_histograms(str(source_name))

    staleness.mark_scored(connection, model, stays, vanished)
    ml_tables.finish_run(connection, run.run_id, model.model_id, "scored", run.predictions)
    fill_outbox(connection)
    withheld = registry.why_silent(connection, model, stays["source"].unique())
    return Scoring(model.model_id, len(stays), run.predictions, run.alerts, model.caveat, withheld)


def predictions_by_target(model: Model, rows: pd.DataFrame) -> dict[str, pd.DataFrame]:
    predicted = model.predict(rows) if len(rows) else {model.target: np.empty(0)}
    keys = {name: rows[name].to_numpy() for name in ("stay_key", "hour")}
    return {
        target: pd.DataFrame(
            keys | {"probability": probability, "alert": probability >= model.thresholds.get(target, np.inf)}
        )
        for target, probability in predicted.items()
    }


class _Run:
    def __init__(self, connection: Connection, settings: Settings, model: Model, explain: str) -> None:
        self.connection, self.model = connection, model
        self.explain = explain if explain != "none" and model.explainer else "none"
        self.run_id = ml_tables.next_number(connection, "run_id", "ml.runs")
        self.owner = {"model_id": model.model_id, "study": model.study}
        self.scored_at = ml_tables.now()
        threshold = model.thresholds.get(model.target)
        self.watcher = Watcher(
            connection, settings, model.model_id, model.study, model.target, threshold, self.scored_at
        )
        self.bins = drift.stored_bins(connection, model.model_id)
        self.histograms: dict[str, np.ndarray] = {}
        self.predictions = self.alerts = 0

    def score(self, source: str, stays: pd.DataFrame) -> None:
        rows = points.live_points(
            self.connection,
            self.model.live_task,
            self.model.features,
            stays["stay_key"].to_numpy(),
            self.model.design.ages,
        )
        earlier = self._earlier(stays["stay_key"][~stays["is_new"]].to_numpy())
        predicted = predictions_by_target(self.model, rows)
        has_news = np.zeros(len(rows), dtype=bool)
        for target in dict.fromkeys([*predicted, *earlier]):
            current = predicted.get(target, predicted[self.model.target][:0])
            is_news = current["probability"].notna().to_numpy()
            run_id = np.full(len(current), self.run_id)
            if target in earlier:
                before = current[["stay_key", "hour"]].merge(earlier[target], how="left", on=["stay_key", "hour"])
                self._withdraw(target, earlier[target], current[is_news])
                is_news = is_news & ~((current["probability"] - before["probability"]).abs() <= NOISE).to_numpy()
                run_id = np.where(is_news, self.run_id, before["run_id"].fillna(self.run_id)).astype(int)
            self._append(target, current[is_news])
            has_news[np.flatnonzero(is_news)] = True
            if target == self.model.target:
                standing = current.assign(run_id=run_id)
                sounds = self.watcher.sound_risks(self.model, source, rows, standing)
                self.alerts += int(sounds.sum())
                if is_news.any() or sounds.any():
                    self._explain(rows, standing, sounds, stays)
        if has_news.any():
            risk = predicted[self.model.target]["probability"].to_numpy()
            for name, counts in drift.histograms(self.model, rows, risk, np.flatnonzero(has_news), self.bins).items():
                self.histograms[name] = self.histograms.get(name, 0) + counts

    def withdraw_stays(self, stay_keys: list[int]) -> None:
        ((withdrawn,),) = self.connection.execute(
            "insert into ml.predictions by name "
            "select * exclude (probability, alert) replace (? as run_id, ? as scored_at) from ml.latest_predictions "
            "where model_id = ? and stay_key in (select unnest(?::bigint[]))",
            [self.run_id, self.scored_at, self.model.model_id, stay_keys],
        ).fetchall()
        self.predictions += withdrawn

    def store_histograms(self, source: str) -> None:
        owner = {"model_id": self.model.model_id, "run_id": self.run_id, "source": source}
        ml_tables.append(self.connection, "ml.feature_bins", drift.bin_rows(self.histograms), **owner)
        self.histograms = {}

    def _earlier(self, stay_keys: np.ndarray) -> dict[str, pd.DataFrame]:
        """The standing predictions for stays that were scored before, by target."""
        if not len(stay_keys):
            return {}
        # Through ml.latest_predictions, DuckDB would find the latest of every stay before it looked at the keys.
        stored = self._stored("ml.predictions", "kind, target, stay_key, hour, probability, run_id", stay_keys)
        scored = stored[stored.pop("kind") == "scored"].sort_values("run_id")
        standing = scored.drop_duplicates(["target", "stay_key", "hour"], keep="last").dropna(subset="probability")
        return {str(target): frame for target, frame in standing.groupby("target")}

    def _stored(self, table: str, columns: str, stay_keys: np.ndarray) -> pd.DataFrame:
        query = f"select {columns} from {points.of_stays(table, stay_keys)} where model_id = ?"
        return self.connection.execute(query, [self.model.model_id]).df()

    def _withdraw(self, target: str, earlier: pd.DataFrame, current: pd.DataFrame) -> None:
        """A point that a correction took away gets a row with no probability."""
        gone = earlier.merge(current[["stay_key", "hour"]], how="left_anti", on=["stay_key", "hour"])
        self._append(target, gone[["stay_key", "hour"]])

    def _append(self, target: str, rows: pd.DataFrame) -> None:
        constants = {"target": target, "kind": "scored", "run_id": self.run_id, "scored_at": self.scored_at}
        ml_tables.append(self.connection, "ml.predictions", rows, **self.owner, **constants)
        self.predictions += len(rows)

    def _explain(self, rows: pd.DataFrame, standing: pd.DataFrame, sounds: np.ndarray, stays: pd.DataFrame) -> None:
        """Gives reasons to the standing predictions that call for them and have none.

        These can be old ones: a model that is promoted sounds from predictions that it made in the shadow.
        """
        if self.explain == "none":
            return
        wanted = standing["probability"].notna().to_numpy()
        if self.explain == "alerts":
            open_stays = stays["stay_key"][stays["is_open"]].to_numpy()
            wanted = wanted & (sounds | explanations.newest_of(rows, open_stays))
        identity = ["stay_key", "hour", "run_id"]
        if (standing["run_id"][wanted] != self.run_id).any():
            explained = self._stored("ml.explanations", "distinct stay_key, hour, run_id", stays["stay_key"].to_numpy())
            wanted = wanted & ~pd.MultiIndex.from_frame(standing[identity]).isin(pd.MultiIndex.from_frame(explained))
        if wanted.any():
            reasons = explanations.explanation_rows(self.model, rows, wanted, standing[identity])
            ml_tables.append(self.connection, "ml.explanations", reasons, **self.owner, target=self.model.target)
