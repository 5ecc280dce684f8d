"""Infusions, weights, oxygen, SI bands, the intubated GCS and death, from the chart's rows to the scores."""

import pytest

from tests.cases import Case

HEADER = "encounter_id, occurred_at, attribute, value, unit, status, event_id, available_at"
RUNS = "01:00, norepinephrine, 0.2, mcg/kg/min"
BAG = "01:00, norepinephrine, 0.2, mcg/kg/min, New Bag, {stay} old:1"
NEXT_BAG = "03:00, norepinephrine, 0.3, mcg/kg/min, New Bag, {stay} new:1"
NEW_STOP = "03:30, norepinephrine, , , Stopped, {stay} new:2"
OLD_STOP = "04:00, norepinephrine, , , Stopped, {stay} old:2"
STOPS = ["0, mL/h", "0, mcg/min", "0, furlongs", '"0,0", mL/h', "Stopped", "off", "Paused", "Completed", ", , Stopped"]
STOPS += ["0 mL/h", "0.0 mcg/kg/min"]
UNDOSED = ["12, mL/h", "12, mcg/min", "running", "yes", ">0.0001", "3, drams/min", ", , New Bag", "4, mg, Begin Bag"]
UNDOSED += ["12 mL/hr"]

# Each stay's rows, and its stretches of treatment as (first hour, hour of the stop, dose).
TREATMENTS = {
    **{f"stop {n}": ([RUNS, f"05:00, norepinephrine, {stop}"], [(1, 5, 0.2)]) for n, stop in enumerate(STOPS)},
    **{
        f"undosed {n}": ([f"01:00, norepinephrine, {rate}", "05:00, norepinephrine, 0"], [(1, 5, None)])
        for n, rate in enumerate(UNDOSED)
    },
    "unconfirmed": ([RUNS], [(1, 26, 0.2)]),
    "confirmed": ([RUNS, "20:00, norepinephrine, , , Rate Verify"], [(1, 20, 0.2), (20, 45, 0.2)]),
    "checked after its stop": (
        [RUNS, "02:00, norepinephrine, 0", "03:00, norepinephrine, , , Rate Verify"],
        [(1, 2, 0.2)],
    ),
    "dose beside the pump": ([RUNS, "01:00, norepinephrine, 12, mL/h"], [(1, 26, 0.2)]),
    "push": (["01:00, phenylephrine, 100, mcg", "02:00, phenylephrine, , , Given"], []),
    "weighed": (["00:30, weight, 60, kg", "02:00, norepinephrine, 12, mcg/min"], [(2, 27, 0.2)]),
    "weighed late": (["06:00, weight, 60, kg", "02:00, norepinephrine, 0.72, mg/h"], [(2, 27, 0.2)]),
    "giant": (["00:30, weight, 60, kg", "02:00, norepinephrine, 12, mcg/min"], [(2, 27, 0.2)]),
    "feather": (["00:10, weight, 6", "00:30, weight, 60", "02:00, norepinephrine, 12, mcg/min"], [(2, 27, 0.2)]),
    "handover": ([BAG, NEXT_BAG, OLD_STOP], [(1, 3, 0.2), (3, 4, 0.3), (4, 29, 0.3)]),
    "both stopped": ([BAG, NEXT_BAG, NEW_STOP, OLD_STOP], [(1, 3, 0.2), (3, 3.5, 0.3)]),
    "only the new stopped": ([BAG, NEXT_BAG, NEW_STOP], [(1, 3, 0.2), (3, 3.5, 0.3)]),
    "dialysis": (["01:00, dialysis, Started", "05:00, dialysis, Ended"], [(1, 5, 1)]),
    "dialysis unconfirmed": (["01:00, dialysis, CVVHD"], [(1, 74, 1)]),
    "dialysis session": (["01:00, dialysis, , , Completed"], [(1, 2, 1)]),
    "session and start": (["01:00, dialysis, , , Completed", "01:00, dialysis, CVVHD"], [(1, 74, 1)]),
    "start and session": (["01:00, dialysis, CVVHD", "01:00, dialysis, , , Completed"], [(1, 74, 1)]),
    "ventilated": (["01:00, ventilated, 1", "99:00, oxygen_flow, room air"], [(1, 99, 1)]),
    "dies": ([RUNS, "09:30, heart_rate, 20", "11:00, heart_rate, 0", "12:00, culture, blood"], [(1, 10, 0.2)]),
}  # fmt: skip

GAS = "04:00, pao2, 92"
TUBE = "01:00, gcs_verbal, intubated"
SILENT = ["03:00, gcs_eye, 4", "03:00, gcs_motor, 6", "03:00, gcs_verbal, 1"]
# Each stay's rows, and a column of its scores in hour 4.
SCORES = {
    "room air as a flow": (["01:00, fio2, 60", "03:00, oxygen_flow, room air", GAS], "sofa_respiration + news2", 0),
    "room air as an fio2": (["01:00, oxygen_flow, 4", "01:00, oxygen_device, NC", "03:00, fio2, RA"], "news2", 0),
    "no flow": (["01:00, fio2, 60", "03:00, oxygen_flow, 0", GAS], "sofa_respiration + news2", 0),
    "litres in words": (["03:00, oxygen_flow, 2L NC"], "news2", 2),
    "tube after a space": (["01:00, gcs, 10 T"], "sofa_cns", 0),
    "oxygen off": (["01:00, oxygen_flow, 4", "03:00, oxygen_flow, off"], "news2", 0),
    "21 percent": (["01:00, oxygen_flow, 4", "01:00, oxygen_device, NC", "03:00, fio2, 21"], "news2", 0),
    "no flow on a ventilator": (
        ["01:00, fio2, 60", "01:00, ventilated, 1", "03:00, oxygen_flow, 0", GAS], "sofa_respiration", 3,
    ),
    "cannula after fio2": (["01:00, fio2, 60", "03:00, oxygen_device, NC", GAS], "sofa_respiration", None),
    "mask with its fio2": (["03:00, fio2, 40", "03:05, oxygen_device, Venturi", GAS], "sofa_respiration", 2),
    "oxygen after room air": (["01:00, fio2, room air", "03:00, oxygen_flow, 6", GAS], "sofa_respiration", None),
    "tube and total": (["01:00, gcs_eye, 4", "01:00, gcs_motor, 6", TUBE, "01:00, gcs, 11"], "sofa_cns", 0),
    "tube and coma": (["01:00, gcs_eye, 1", "01:00, gcs_motor, 1", TUBE, "01:00, gcs, 3"], "sofa_cns", 3),
    "tube and total alone": ([TUBE, "02:00, gcs, 11"], "sofa_cns", 0),
    "tube in the total": (["01:00, gcs, 10T"], "sofa_cns", 0),
    "tube taken out": ([TUBE, "03:00, gcs, 13"], "sofa_cns", 1),
    "silent on a ventilator": (["-20:00, ventilated, 1", *SILENT, "03:00, gcs, 11"], "sofa_cns", 0),
    "silent with a tube as the device": (["03:00, oxygen_device, ETT", *SILENT], "sofa_cns", 0),
    "silent after extubation": (["01:00, ventilated, 1", "02:00, oxygen_device, NC", *SILENT], "sofa_cns", 2),
    "silent before intubation": ([*SILENT, "03:30, ventilated, 1"], "sofa_cns", 2),
    "tested on a ventilator": (["01:00, ventilated, 1", *SILENT[:2], "03:00, gcs_verbal, No Response"], "sofa_cns", 2),
    "no verbal part": (["01:00, gcs_eye, 2", "01:00, gcs_motor, 4"], "sofa_cns", 2),
    "motor alone": (["01:00, gcs_motor, 4"], "sofa_cns", None),
    "millimoles": (["01:00, creatinine, 0.171, mmol/L"], "sofa_renal", 2),
    "flagged": (["01:00, platelets, 18 (LL)", "01:00, creatinine, 2.4 H"], "sofa", 6),
    "milligrams": (["01:00, creatinine, 1.94, mg/dL"], "sofa_renal", 1),
    # Vincent 1996, on either side of each limit.
    **{
        f"{concept} {value}": ([f"01:00, {concept}, {value}, µmol/L"], organ, (place + 1) // 2)
        for concept, organ, values in [
            ("creatinine", "sofa_renal", [109, 110, 170, 171, 299, 300, 440, 441]),
            ("bilirubin", "sofa_liver", [19, 20, 32, 33, 101, 102, 204, 205]),
        ]
        for place, value in enumerate(values)
    },
}  # fmt: skip

LACTATE = "01:00, lactate, 9.1, , Final, , 01:30"
OTHERS = {
    "reversed": ["01:00, blood_pressure, 60/120"],
    "renamed": [LACTATE, "01:00, 2524-7, 1.9, , Corrected, , 03:30"],
    "two tests": [LACTATE, "01:00, 2524-7, 5, , Final, , 01:30", "01:00, 2524-7, 1.9, , Corrected, , 03:30"],
    "tube told late": ["01:00, gcs, 11", f"{TUBE}, , , , 03:30"],
}
ROWS = {name: case[0] for name, case in (TREATMENTS | SCORES).items()} | OTHERS
# discharged_at, died_at and weight_kg
LISTED = {
    "giant": "240:00, , 6200",
    "feather": "240:00, , 7",
    "dies": "60:00, 10:00,",
    "date of death": "38:00, 2024-01-02,",
    "midnight of death": "38:00, 24:00,",
    "death at home": "38:00, 46:00,",
}
CASES = {
    "values": Case(
        "\n".join([HEADER, *(f"{name}, {row.format(stay=name)}" for name, rows in ROWS.items() for row in rows)]),
        "encounter_id, admitted_at, age, discharged_at, died_at, weight_kg\n"
        + "\n".join(f"{name}, 00:00, 60, {LISTED.get(name, '240:00, ,')}" for name in ROWS | LISTED),
    )
}
OF_STAY = "source = 'values' and encounter_id = ?"


@pytest.mark.parametrize("stay", TREATMENTS)
def test_when_a_treatment_runs_and_at_what_dose(rows, stay):
    query = f"""
        select epoch(started_at - admitted_at) / 3600, epoch(stopped_at - admitted_at) / 3600, round(value, 6)
        from intermediate.treatments join core.stays using (stay_key)
        where {OF_STAY} and superseded_hour is null order by all
    """
    assert rows(query, stay) == TREATMENTS[stay][1]


@pytest.mark.parametrize("clock", ["clinical", "live"])
@pytest.mark.parametrize("stay", SCORES)
def test_scores(rows, stay, clock):
    _, column, points = SCORES[stay]
    assert rows(f"select {column} from {clock}.hourly_scores where {OF_STAY} and hour = 4", stay) == [(points,)]


@pytest.mark.parametrize("number", range(len(UNDOSED)))
def test_an_unknown_dose_earns_the_lowest_band_and_is_shown_as_no_number(rows, number):
    stay = f"undosed {number}"
    for clock in ("clinical", "live"):
        assert rows(f"select max(sofa_cardiovascular) from {clock}.hourly_scores where {OF_STAY}", stay) == [(3,)]
    assert rows(f"select max(norepinephrine) from live.hourly_filled where {OF_STAY}", stay) == [(0,)]
    assert rows(f"select value, qualifier from core.observations where {OF_STAY} and hour = 1", stay) == [
        (None, "dose_unknown")
    ]


def test_a_drug_runs_before_its_weight_is_known_and_its_dose_follows(rows):
    query = f"""
        select norepinephrine, sofa_cardiovascular
        from live.hourly_filled join live.hourly_scores using (source, encounter_id, hour)
        where {OF_STAY} and hour in (1, 2, 5, 6) order by hour
    """
    assert rows(query, "weighed late") == [(None, None), (None, 3), (None, 3), (0.2, 4)]


def test_an_implausible_weight_is_left_out_and_is_a_finding(rows):
    assert rows(f"select weight_kg from core.stays where {OF_STAY}", "giant") == [(None,)]
    assert rows("select count from quality.findings where source = 'values' and finding like 'weights%'") == [(2,)]


def test_a_childs_weight_in_an_adults_chart_reaches_no_rule(rows):
    assert rows(f"select value from core.observations where {OF_STAY} and concept = 'weight'", "feather") == [(60,)]


def test_a_stay_ends_at_death(rows):
    query = f"select died, last_hour, last_complete_hour from core.stays where {OF_STAY}"
    assert rows(query, "dies") == [(True, 9, 9)]
    assert rows(f"select reason from quality.rejected_events where {OF_STAY}", "dies") == [("after death",)] * 2
    assert rows(query, "date of death") == rows(query, "midnight of death") == [(True, 37, 37)]
    assert rows(query, "death at home") == [(False, 37, 37)]


def test_a_pressure_with_its_numbers_reversed_is_rejected_whole(rows):
    assert rows(f"from core.observations where {OF_STAY}", "reversed") == []
    assert rows(f"select reason from quality.rejected_events where {OF_STAY}", "reversed") == [
        ("systolic is not above diastolic",)
    ]


def test_a_correction_under_another_name_replaces_the_result_unless_it_has_an_original_of_its_own(rows):
    standing = f"select value from core.observations where {OF_STAY} order by all"
    assert rows(standing, "renamed") == [(1.9,)]
    assert rows(standing, "two tests") == [(1.9,), (9.1,)]
    live = rows(f"select lactate from live.hourly_filled where {OF_STAY} and hour in (2, 3) order by hour", "renamed")
    assert live == [(9.1,), (1.9,)]


def test_a_charted_total_stands_until_the_tube_is_known(rows):
    live = f"select gcs from live.hourly_filled where {OF_STAY} and hour in (2, 3) order by hour"
    assert rows(live, "tube told late") == [(11,), (15,)]
