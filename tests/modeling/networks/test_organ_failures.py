"""The organ network on weeks drawn from a known process."""

import numpy as np
import pandas as pd
import pytest
from pgmpy.inference import VariableElimination

from sepsisdb import SepsisdbError
from sepsisdb_modeling.estimators.networks import organ_week
from sepsisdb_modeling.estimators.networks.organ_failures import OrganFailureNetwork

ORGANS = ["respiration", "liver", "renal"]
# Each day: the kidney and the liver persist, the lung follows yesterday's kidney, and a failing liver kills.
PERSISTS, BEGINS, KILLS, DIES_ANYWAY, GOES_HOME = 0.8, 0.1, 0.25, 0.02, 0.05


def weeks(stays=6000, days=8):
    random = np.random.default_rng(0)
    failed = {organ: random.random(stays) < 0.4 for organ in ORGANS}
    present, frames = np.ones(stays, bool), []
    for day in range(days):
        dies = random.random(stays) < np.where(failed["liver"], KILLS, DIES_ANYWAY)
        leaves = dies | (random.random(stays) < GOES_HOME)
        points = {
            f"sofa_{organ}": np.where(failed[organ], random.integers(2, 5, stays), random.integers(0, 2, stays))
            for organ in ORGANS
        }
        keys = {"stay_key": np.arange(stays), "day": day, "is_leaving": leaves, "death_today": dies}
        frames.append(pd.DataFrame(keys | points, dtype=float)[present])
        present &= ~leaves
        causes = {"respiration": "renal", "liver": "liver", "renal": "renal"}
        failed = {organ: random.random(stays) < np.where(failed[causes[organ]], PERSISTS, BEGINS) for organ in ORGANS}
    return pd.concat(frames).sort_values(["stay_key", "day"], ignore_index=True)


def fitted(X, **settings):
    y = X[["death_today"]].copy()
    for organ in ORGANS:
        points = y[f"{organ}_points"] = X[f"sofa_{organ}"]
        y[f"{organ}_today"] = (points >= 2).astype(float).where(points.notna())
    return OrganFailureNetwork(ORGANS, replicates=20, **settings).fit(X, y)


def after(steps, failing=1.0):
    for _ in range(steps):
        failing = failing * PERSISTS + (1 - failing) * BEGINS
    return failing


@pytest.fixture(scope="module")
def week():
    return weeks()


@pytest.fixture(scope="module")
def model(week):
    return fitted(week)


def test_the_process_is_recovered_and_leaving_links_no_organs(model):
    learned = model.tables()["edges"].dropna(subset="strength")
    links = [("renal", "renal"), ("renal", "respiration"), ("liver", "liver"), ("liver", "status")]
    assert set(zip(learned["from"], learned["to"], strict=True)) == {
        (f"{cause}_day{day}", f"{effect}_day{day + 1}") for day in range(7) for cause, effect in links
    }


def test_no_replicate_looks_back_or_skips_a_day(model):
    arcs = model.tables()["strengths"]
    assert set(arcs["to"].str[-1].astype(int) - arcs["from"].str[-1].astype(int)) <= {0, 1}


def test_the_shape_by_arithmetic(model):
    shape = model.tables()["shape"].iloc[0]
    assert (shape["nodes"], shape["arcs"], shape["climbed_arcs_not_kept"]) == (24, 21, 0)
    assert shape["mean_markov_blanket"] == 2 * 21 / 24


def test_those_who_left_are_neither_healthy_nor_failing(model):
    progression = model.tables()["progression"].set_index(["from_day", "to_day", "failing", "organ"]).sort_index()
    liver = progression.loc[0, 1, "liver", "liver"]
    staying = (1 - KILLS) * (1 - GOES_HOME)
    expected = [staying * PERSISTS, staying * (1 - PERSISTS), KILLS, (1 - KILLS) * GOES_HOME, PERSISTS]
    assert liver[["failed", "ok", "died", "discharged", "failed_if_measured"]].tolist() == pytest.approx(
        expected, abs=0.025
    )
    assert progression[["failed", "ok", "unmeasured", "died", "discharged"]].sum(axis=1).to_numpy() == pytest.approx(1)
    lung = progression.xs("respiration", level="organ").loc[0, 1]["failed_if_measured"]
    assert lung[["respiration + renal", "respiration without renal"]].tolist() == pytest.approx(
        [PERSISTS, BEGINS], abs=0.025
    )


def test_a_stored_query_equals_pgmpy(model):
    given = {"respiration_day2": "failed", "renal_day2": "failed"}
    exact = VariableElimination(model.network().to_pgmpy()).query(["renal_day7"], given, show_progress=False)
    stored = model.tables()["progression"].query(
        "from_day == 2 and to_day == 7 and failing == 'respiration + renal' and organ == 'renal'"
    )
    assert stored["failed"].item() == pytest.approx(exact.get_value(renal_day7="failed"), abs=1e-12)


def test_forecasts_follow_the_process(model, week):
    forecast = model.predict_targets(week)
    rows = (week["day"] == 2) & (week["sofa_renal"] >= 2) & (week["is_leaving"] == 0)
    assert forecast["renal_tomorrow"][rows].mean() == pytest.approx(PERSISTS, abs=0.03)
    assert forecast["renal_day7"][rows].mean() == pytest.approx(after(5), abs=0.03)
    assert forecast["renal_day2"][week["day"] >= 2].isna().all()
    assert forecast.filter(regex="tomorrow|_day")[week["is_leaving"] == 1].isna().all(axis=None)

    last = (week["day"] == 5) & (week["sofa_liver"] >= 2) & (week["is_leaving"] == 0)
    dies_on_day_6 = PERSISTS * KILLS + (1 - PERSISTS) * DIES_ANYWAY
    assert forecast["death_day7"][last].mean() == pytest.approx(dies_on_day_6, abs=0.04)


def test_forecasts_equal_pgmpy(model, week):
    today = week[(week["day"] == 2) & (week["is_leaving"] == 0)].iloc[0]
    given = {f"{organ}_day2": "failed" if today[f"sofa_{organ}"] >= 2 else "ok" for organ in ORGANS}
    given["status_day3"] = "present"
    exact = VariableElimination(model.network().to_pgmpy())
    liver, status = (exact.query([name], given, show_progress=False).values for name in ("liver_day7", "status_day7"))
    forecast = model.predict_targets(week).loc[today.name]
    assert forecast[["liver_day7", "death_day7"]].tolist() == pytest.approx([liver[1] / liver[:2].sum(), status[1]])


def test_a_network_as_dense_as_a_large_cohort_makes_it_can_be_asked(monkeypatch):
    """Every organ has four of yesterday's six as parents, but all are independent coins."""
    organs, random = list("abcdef"), np.random.default_rng(0)
    arcs = [
        (f"{cause}_day{day}", f"{effect}_day{day + 1}")
        for day in range(7)
        for effect in (*organs, "status")
        for cause in random.choice(organs, 4, replace=False)
    ]
    dense = pd.DataFrame(arcs, columns=["from", "to"]).assign(is_kept=True)
    monkeypatch.setattr(organ_week, "learn_arcs", lambda *_: dense)
    X = pd.DataFrame({"stay_key": np.arange(4000).repeat(8), "day": np.tile(range(8), 4000), "is_leaving": 0})
    y = pd.DataFrame({"death_today": 0}, X.index)
    for organ in organs:
        y[f"{organ}_today"] = random.random(len(X)) < 0.3
        X[f"sofa_{organ}"] = y[f"{organ}_points"] = 2 * y[f"{organ}_today"]
    forecast = OrganFailureNetwork(organs).fit(X, y).predict_targets(X)
    assert forecast["a_day7"].mean() == pytest.approx(0.3, abs=0.02)


def test_later_days_change_no_earlier_forecast(model, week):
    early = week[week["day"] <= 3]
    pd.testing.assert_frame_equal(model.predict_targets(early), model.predict_targets(week).loc[early.index])


def test_three_days_with_graded_severity(week):
    model = fitted(week, days=(0, 2, 7), graded=True)
    assert model.network().states["renal_day2"] == [*(f"sofa_{points}" for points in range(5)), "unmeasured", "absent"]
    rows = (week["day"] == 0) & (week["sofa_renal"] >= 2)
    seen = week["sofa_renal"][(week["day"] == 2) & week["stay_key"].isin(week["stay_key"][rows])] >= 2
    assert model.predict_targets(week)["renal_day2"][rows].mean() == pytest.approx(seen.mean(), abs=0.01)


def test_a_record_that_stops_is_unknown_and_not_discharged():
    days = pd.DataFrame(
        {"stay_key": [1, 2, 3, 4, 4], "day": [0, 0, 0, 0, 1], "renal": ["ok", "ok", "ok", "ok", "failed"]}
    ).assign(is_leaving=[True, True, False, False, False], died=[True, False, False, False, False])
    frame = organ_week.week_frame(days, ["renal"], [0, 1]).fillna("?")
    assert frame["status_day1"].tolist() == ["died", "discharged", "?", "present"]
    assert frame["renal_day1"].tolist() == ["absent", "absent", "?", "failed"]


def test_an_unmeasured_organ_is_not_a_healthy_one():
    short = weeks(days=2)
    short.loc[short["stay_key"] % 2 == 0, "sofa_renal"] = np.nan
    model = fitted(short)
    assert model.network().cpts["renal_day0"][0] == pytest.approx([0.3, 0.2, 0.5, 0], abs=0.02)


def test_a_source_without_outcomes_says_so_and_forecasts_no_death():
    untold = weeks(300)
    untold["death_today"] = np.where(untold["is_leaving"], np.nan, 0)
    model = fitted(untold)
    assert model.notes()[0].startswith(f"{untold['is_leaving'].sum():.0f} stays end with no recorded outcome")
    assert "death_day7" not in model.predict_targets(untold)


def test_missing_days_and_organs_are_named():
    short = weeks(300, days=2).assign(sofa_liver=0.0)
    assert fitted(short).notes() == [
        "The data ends early, so the network covers days 0, 1.",
        "Left out of the network, since the data never shows them failing: liver.",
    ]
    with pytest.raises(SepsisdbError, match="two organs that fail and two days"):
        fitted(short[short["day"] == 0])
