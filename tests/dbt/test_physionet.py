"""Every cell of core.hourly on the real challenge data, against plain pandas on the published files."""

import io
import itertools
import tarfile

import numpy as np
import pandas as pd
import pytest

import sepsisdb

NAMES_2019 = {"HR": "heart_rate", "O2Sat": "spo2", "Temp": "temperature", "Resp": "resp_rate", "HCO3": "bicarbonate"}
NAMES_2019 |= {"BaseExcess": "base_excess", "Alkalinephos": "alp", "Bilirubin_total": "bilirubin", "Hgb": "hemoglobin"}
NAMES_2019 |= {"TroponinI": "troponin_i", "Hct": "hematocrit"}
NAMES_2012 = {"HR": "heart_rate", "Temp": "temperature", "RespRate": "resp_rate", "HCO3": "bicarbonate"}
NAMES_2012 |= {"SysABP": "sbp", "NISysABP": "sbp", "DiasABP": "dbp", "NIDiasABP": "dbp", "NIMAP": "map"}
NAMES_2012 |= {"K": "potassium", "Mg": "magnesium", "Na": "sodium", "HCT": "hematocrit", "Urine": "urine_output"}
NAMES_2012 |= {"MechVent": "ventilated", "TroponinI": "troponin_i", "TroponinT": "troponin_t"}


def records(folder, limit):
    for archive in sorted(folder.glob("*.tar.xz")):
        with tarfile.open(archive) as tar:
            for member in itertools.islice(filter(tarfile.TarInfo.isfile, tar), limit):
                yield member.name.split("/")[-1], tar.extractfile(member).read()


def long_2012(name, text):
    rows = pd.read_csv(io.BytesIO(text))
    is_adult = rows["Value"][rows["Parameter"] == "Age"].iloc[0] >= 18
    is_too_light = is_adult & (rows["Parameter"] == "Weight") & (rows["Value"] < 20)
    rows = rows[~rows["Parameter"].isin(["RecordID", "Age", "Gender", "ICUType"]) & ~is_too_light]
    minutes = [int(time[:2]) * 60 + int(time[3:]) for time in rows["Time"]]
    concepts = [NAMES_2012.get(name, name.lower()) for name in rows["Parameter"]]
    return pd.DataFrame({"encounter_id": name[:-4], "minute": minutes, "concept": concepts, "value": rows["Value"]})


def long_2019(name, text):
    rows = pd.read_csv(io.BytesIO(text), sep="|")
    values = rows.loc[:, "HR":"Platelets"]
    row, column = np.nonzero(values.notna().to_numpy())
    concepts = np.array([NAMES_2019.get(name, name.lower()) for name in values])[column]
    minutes = (rows["ICULOS"].to_numpy()[row] - 1) * 60
    found = values.to_numpy()[row, column]
    return pd.DataFrame({"encounter_id": name[:-4], "minute": minutes, "concept": concepts, "value": found})


def naive_hourly(events, concepts):
    events.loc[events["concept"] == "fio2", "value"] *= 100
    limits = concepts.reindex(events["concept"])
    events = events[events["value"].round(9).between(limits["lowest"].to_numpy(), limits["highest"].to_numpy())]

    pressures = events[events["concept"].isin(["sbp", "dbp", "map"])]
    at_once = pressures.pivot_table("value", ["encounter_id", "minute"], "concept", "max").query(
        "map != map and sbp > dbp"
    )
    derived = ((at_once["sbp"] + 2 * at_once["dbp"]) / 3).rename("value").reset_index().assign(concept="map")

    events = pd.concat([events, derived]).assign(hour=lambda frame: frame["minute"] // 60)
    cells = events.groupby(["encounter_id", "hour", "concept"])["value"].agg(["mean", "sum"])
    return cells["sum"].where(cells.index.get_level_values("concept") == "urine_output", cells["mean"])


@pytest.mark.parametrize("limit", [150, pytest.param(None, marks=pytest.mark.slow)])
def test_hourly_equals_pandas_on_every_cell(shared, tmp_path, limit):
    db, sources = tmp_path / "sepsis.duckdb", {"2012": long_2012, "2019": long_2019}
    for year in sources:
        (tmp_path / year).mkdir()
        for name, text in records(shared / "data" / f"physionet-{year}", limit):
            (tmp_path / year / name).write_bytes(text)
        sepsisdb.load(f"physionet{year}", tmp_path / year, year, db)
    sepsisdb.build(select="+hourly", db=db)

    concepts = sepsisdb.sql("from core.concepts", db).set_index("concept")
    for year, to_long in sources.items():
        events = pd.concat([to_long(file.name, file.read_bytes()) for file in (tmp_path / year).iterdir()])
        expected = naive_hourly(events.reset_index(drop=True), concepts)
        found = sepsisdb.sql(
            f"unpivot (select * exclude (stay_key, source) from core.hourly where source = '{year}') "
            "on columns(* exclude (encounter_id, hour)) into name concept value value order by all",
            db,
        )
        assert len(found) == len(expected) > 0.7 * len(events)
        assert (found[["encounter_id", "hour", "concept"]].to_numpy() == expected.index.to_frame().to_numpy()).all()
        np.testing.assert_allclose(found["value"], expected, rtol=1e-9, atol=1e-12)
