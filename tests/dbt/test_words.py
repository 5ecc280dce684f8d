"""Statuses, routes, specimens, oxygen devices and culture results, as an EHR writes them."""

import csv
import random
from dataclasses import dataclass

import pytest

import sepsisdb
from sepsisdb_etl.mappings.unknown_words import forget_unsettled_words, list_unknown_words
from tests.cases import table_rows

LAB = "occurred_at, attribute, value, status, available_at, event_id, specimen"
DRUG = "occurred_at, attribute, value, unit, status, route, available_at, event_id"
ORDER = "occurred_at, attribute, value, dose, unit, status, route, event_id"
CHART = "occurred_at, attribute, value, available_at"


@dataclass(frozen=True)
class Feed:
    """Stays as {name: [header, file, ...]}. Each stay's first files load together, then their second, and so on."""

    stays: dict[str, list[str]]

    def __call__(self, folder, source, db):
        stays = "".join(f"{name},2024-01-01 00:00,2024-01-11 00:00\n" for name in self.stays)
        (folder / "encounters.csv").write_text(f"encounter_id,admitted_at,discharged_at\n{stays}")
        headers = {name: table_rows(texts[0])[0] for name, texts in self.stays.items()}
        columns = ["encounter_id", *sorted({column for header in headers.values() for column in header})]
        for number in range(1, max(map(len, self.stays.values()))):
            with (folder / f"events-{number}.csv").open("w", newline="") as file:
                writer = csv.DictWriter(file, columns)
                writer.writeheader()
                for name, texts in self.stays.items():
                    for row in table_rows("".join(texts[number : number + 1])):
                        cells = dict(zip(headers[name], row, strict=False))
                        # An order number belongs to one stay.
                        order = cells.get("event_id") and f"{name} {cells['event_id']}"
                        writer.writerow(cells | {"encounter_id": name, "event_id": order})
            sepsisdb.load("etav", folder, source, db)


FINAL = "05:00, lactate, 9.1, Final, 05:30, {id}, Blood"
CORRECTED = "05:00, lactate, 1.9, Corrected, 08:00, {id}, Blood"
CULTURE = "05:00, culture, {}, {}, {}, {{id}}, Blood".format
DOSE = "{}, antibiotic, cefepime, 2, g, {}, IV, {{id}}".format
RATE = "{}, norepinephrine, {}, mcg/kg/min, {}, IV, , {{id}}".format

# Each runs with an order number and with no id. What must stand: hour, and the value, the result or the dose.
VERSIONS = {
    "corrected": ([LAB, FINAL, CORRECTED], [(5, "1.9")]),
    "corrected_above": ([LAB, f"05:00, lactate, 1.9, C, 05:30, {{id}}, Blood \n {FINAL}"], [(5, "1.9")]),
    "corrected_undated": ([LAB, FINAL, "05:00, lactate, 1.9, Amended, , {id}, BLOOD"], [(5, "1.9")]),
    "corrected_twice": ([LAB, FINAL, CORRECTED, "05:00, lactate, 2.9, Corrected, 09:00, {id}, Blood"], [(5, "2.9")]),
    "original_late": ([LAB, CORRECTED, FINAL], [(5, "1.9")]),
    "original_again": ([LAB, FINAL, CORRECTED, FINAL], [(5, "1.9")]),
    "cancelled": ([LAB, FINAL, "05:00, lactate, , entered-in-error, , {id}, Blood"], []),
    "run_again": ([LAB, f"05:00, lactate, 4, Canceled, 05:10, {{id}}, Blood \n {FINAL}"], [(5, "9.1")]),
    "another_draw_cancelled": ([LAB, FINAL, "11:00, lactate, , Canceled, 11:30, {id}, Blood"], [(5, "9.1")]),
    "another_draw": ([LAB, FINAL, "11:00, lactate, 2.5, Final, 11:30, {id}, Blood"], [(5, "9.1"), (11, "2.5")]),
    "preliminary": ([LAB, "05:00, lactate, 4, Preliminary, 05:10, {id}, Blood", FINAL], [(5, "9.1")]),
    "unknown_status": ([LAB, FINAL, "05:00, lactate, 4, Zq, 09:00, {id}, Blood"], [(5, "9.1")]),
    "urine_corrected": (
        [LAB, "05:00, creatinine, 1.1, F, 05:30, {id}, Serum", "05:00, creatinine, 40, C, 08:00, {id}, Urine"],
        [(5, "1.1")],
    ),
    "culture_reported": (
        [LAB, CULTURE("", "In process", ""), CULTURE("No growth", "Final", "125:00")],
        [(5, "No growth")],
    ),
    "culture_cancelled": ([LAB, CULTURE("", "In process", ""), CULTURE("", "Canceled", "07:00")], []),
    "two_organisms": (
        [
            LAB,
            CULTURE("Yeast", "Prelim", "30:00"),
            f"{CULTURE('E. coli', 'F', '60:00')} \n {CULTURE('MRSA', 'F', '60:00')}",
        ],
        [(5, "E. coli"), (5, "MRSA")],
    ),
    "doses": (
        [
            ORDER,
            DOSE("09:00", "New Bag"),
            f"{DOSE('01:00', 'Given')} \n {DOSE('09:00', 'Stopped')}",
            DOSE("17:00", "Held"),
        ],
        [(1, "2.0"), (9, "2.0")],
    ),
    "dose_withdrawn": (
        [ORDER, f"{DOSE('01:00', 'Given')} \n {DOSE('09:00', 'Given')}", DOSE("09:00", "Held")],
        [(1, "2.0")],
    ),
    "held_then_given": ([ORDER, DOSE("01:00", "Held"), DOSE("01:00", "Given")], [(1, "2.0")]),
    "other_drug_held": (
        [ORDER, DOSE("01:00", "Given"), "01:00, antibiotic, vancomycin, , , Held, IV, {id}"],
        [(1, "2.0")],
    ),
    "stop_withdrawn": (
        [
            DRUG,
            f"{RATE('01:00', 0.1, 'New Bag')} \n {RATE('03:00', '', 'Stopped')}",
            RATE("03:00", "", "Canceled Entry"),
        ],
        [(1, "0.1")],
    ),
    "verified_at_once": ([DRUG, RATE("01:00", 0.1, "Rate Change"), RATE("01:00", "", "Rate Verify")], [(1, "0.1")]),
}

# One row each, and why it is rejected.
REASONS = {
    "01:00, creatinine, 40, Final, , , Urine": "not blood",
    '01:00, pao2, 40, Final, , , "Blood, Venous"': "not an arterial specimen",
    '01:00, pao2, 90, Final, , , "Blood, Arterial"': None,
    "01:00, lactate, 3, , , , Venous": None,
    "01:00, lactate, 3, Final, , , Ichor": "unknown specimen",
    "01:00, lactate, 3, Zq.": "unknown status",
    "01:00, platelets, 18, Canceled": "cancelled",
    "01:00, culture, Gremlins, Final, , , Ichor": None,
    "01:00, culture, , In process": None,
    "01:00, oxygen_device, Snorkel": "unknown oxygen device",
}
DRUG_REASONS = {
    "01:00, phenylephrine, 2, spray, Given, Each Nare": "not intravenous",
    "01:00, epinephrine, 0, mL, Stopped, Infiltration": "not intravenous",
    "01:00, phenylephrine, 2, spray, Held": "not given or not done",
    "01:00, antibiotic, cefepime, , Restarted, IV": "not a new dose",
    "01:00, dopamine, , , Restarted, IV": None,
    "01:00, epinephrine, 1, mg, Given, IV Push": "a single dose, not a rate",
    "01:00, dopamine, 5, mcg/min, New Bag, IV": None,
    "01:00, antibiotic, cefepime, , Rate Verify, IV": "not a new dose",
    "01:00, antibiotic, cefepime, , Refused, IV": "not given or not done",
    "01:00, antibiotic, cefepime, , Given, Sideways": "unknown route",
    "01:00, fluid_input, 500, mL, New Bag, I.V.": None,
    "01:00, fluid_input, 500, mL, Stopped, IV": "not a new dose",
}


def random_history(seed):
    """A result's versions, each reported an hour after the last, scattered over three files with some sent twice."""
    draw = random.Random(seed)
    statuses = (
        ["Preliminary"] * draw.randint(0, 2) + ["Final"] + draw.choices(["Corrected", "Canceled"], k=draw.randint(0, 3))
    )
    files = [[], [], []]
    for number, status in enumerate(statuses, 1):
        for file in draw.sample(files, draw.randint(1, 2)):
            file.insert(
                draw.randint(0, len(file)), f"00:30, lactate, {number}, {status}, {number}:30, {'o' * (seed % 2)}"
            )
    return statuses, [LAB, *map("\n".join, files)]


HISTORIES = {f"random {seed}": random_history(seed) for seed in range(60)}

STAYS = {
    **{
        f"{name} {id}".strip(): [text.format(id=id) for text in texts]
        for name, (texts, _) in VERSIONS.items()
        for id in ("", "ordered")
    },
    **{f"reason {number}": [LAB, row] for number, row in enumerate(REASONS)},
    **{f"drug reason {number}": [DRUG, row] for number, row in enumerate(DRUG_REASONS)},
    **{name: texts for name, (_, texts) in HISTORIES.items()},
    "time corrected": [LAB, FINAL.format(id="o"), "03:00, lactate, 1.9, Corrected, 08:00, o, Blood"],
    "bare cancellation": [LAB, FINAL.format(id="o"), ", lactate, , Canceled, , o"],
    "infusion": [
        DRUG,
        """
        00:10, weight, 2821.917, oz, , , 02:30
        01:00, norepinephrine, 8, mcg/min, New Bag, IV, , o
        03:00, norepinephrine, , , Rate Change, IV, , o
        05:00, norepinephrine, 8, mL/hr, Stopped, IV, , o
        07:00, norepinephrine, 0.2, mcg/kg/min, Restarted, IV, , o
        09:00, norepinephrine, 0, mL/hr, Rate Change, IV, , o
        """,
    ],
    "held infusion": [
        DRUG,
        """
        01:00, norepinephrine, 0.3, mcg/kg/min, New Bag, IV, , o
        01:00, dopamine, 5, mcg/kg/min, New Bag, IV, , p
        02:00, norepinephrine, 0.1, mcg/kg/min, Rate Change, IV, , o
        03:00, norepinephrine, 0.1, mcg/kg/min, Held, , , o
        03:00, dopamine, , , Paused, IV, , p
        04:00, norepinephrine, , , Rate Verify, IV, , o
        05:00, norepinephrine, , mcg/min, Restarted, IV, , o
        05:00, dopamine, , , Restarted, IV, , p
        06:00, dopamine, , , MAR Hold, , , p
        08:00, norepinephrine, , , Stopped, IV, , o
        """,
        "02:00, norepinephrine, 0.2, mcg/kg/min, Corrected, IV, 07:00, o",
    ],
    "prompt weight": [DRUG, "00:10, weight, 80, kg \n 01:00, norepinephrine, 8, mcg/min, New Bag, IV"],
    "routes": [
        ORDER,
        """
        01:00, antibiotic, tobramycin, 300, mg, Given, Inhalation
        02:00, antibiotic, vancomycin, 1, g, Given, Intrathecal
        03:00, antibiotic, ceftriaxone, 2, g, Given, Intravenous
        04:00, antibiotic, amoxicillin, , PO
        """,
    ],
    "devices": [
        CHART,
        """
        01:00, oxygen_device, Ventilator
        01:00, fio2, 50
        03:00, oxygen_device, BiPAP
        05:00, oxygen_device, Nasal cannula
        07:00, oxygen_device, None (Room air)
        """,
    ],
    "codes": ["occurred_at, attribute, value, present_on_admission", ", diagnosis, A41.9, N \n , diagnosis, I10, Y"],
}

CASES = {"words": Feed(STAYS)}
OF_STAY = "source = 'words' and encounter_id = ?"


def standing(rows, stay):
    shown = "coalesce(value::varchar, result_text, dose::varchar)"
    return rows(f"select hour, {shown} from core.observations where {OF_STAY} order by all", stay)


@pytest.mark.parametrize("id", ["", "ordered"])
@pytest.mark.parametrize("name", VERSIONS)
def test_what_stands(rows, name, id):
    assert standing(rows, f"{name} {id}".strip()) == VERSIONS[name][1]


def test_an_id_finds_a_result_whose_time_is_corrected_or_left_out(rows):
    assert standing(rows, "time corrected") == [(3, "1.9")]
    assert standing(rows, "bare cancellation") == []


@pytest.mark.parametrize("stay", HISTORIES)
def test_the_last_report_stands_in_any_order_and_live_shows_each_in_its_turn(rows, stay):
    values = [None if status == "Canceled" else number for number, status in enumerate(HISTORIES[stay][0], 1)]
    assert standing(rows, stay) == [(0, f"{value}.0") for value in values[-1:] if value]
    live = dict(rows(f"select hour, lactate from live.hourly_filled where {OF_STAY}", stay))
    assert [live[hour] for hour in range(1, len(values) + 1)] == values


@pytest.mark.parametrize(("prefix", "reasons"), [("reason", REASONS), ("drug reason", DRUG_REASONS)])
def test_why_a_row_is_set_aside(rows, prefix, reasons):
    found = dict(rows("select encounter_id, reason from quality.rejected_events where source = 'words'"))
    assert {row: found.get(f"{prefix} {number}") for number, row in enumerate(reasons)} == reasons


def test_a_reject_names_its_file(rows):
    assert rows(f"select file from quality.rejected_events where {OF_STAY}", "cancelled") == [("events-2.csv",)]


def test_unknown_words_are_listed_and_are_a_finding(rows):
    assert rows("select kind, word, count from quality.unknown_words where source = 'words' order by all") == [
        ("culture_result", "Gremlins", 1),
        ("oxygen_device", "Snorkel", 1),
        ("route", "Sideways", 1),
        ("specimen", "Ichor", 2),
        ("status", "Zq", 3),
    ]
    assert rows("select count from quality.findings where source = 'words' and finding = 'unknown words'") == [(5,)]


def test_map_adds_each_unknown_word_once_and_an_erasure_keeps_only_the_settled(cases, tmp_path):
    file = tmp_path / "words.csv"
    file.write_text("source,kind,word,meaning\n,status,ZQ,final\n")

    def listed():
        return [row["word"] for row in csv.DictReader(file.read_text("utf-8-sig").splitlines())]

    with sepsisdb.connect(cases) as connection:
        for _ in range(2):
            list_unknown_words(connection, tmp_path, "words", most=3)
        assert listed() == ["ZQ", "Ichor", "Gremlins"]
        forget_unsettled_words(connection, tmp_path, "words")
    assert listed() == ["ZQ"]


def test_an_infusion_runs_until_it_is_stopped_and_its_dose_is_not_known_before_its_weight(rows):
    rates = rows(f"select round(norepinephrine, 4) from live.hourly_filled where {OF_STAY} order by hour", "infusion")
    # 2821.917 oz is 80 kg.
    assert [rate for (rate,) in rates[1:10]] == [None, 0.1, 0.1, 0.1, 0, 0, 0.2, 0.2, 0]


def test_a_held_infusion_stops_and_a_restart_resumes_its_last_rate_as_then_known(rows):
    hours = f"{OF_STAY} and hour between 2 and 8 order by hour"
    live = rows(f"select norepinephrine, dopamine from live.hourly_filled where {hours}", "held infusion")
    assert live == [(0.1, 5), (0, 0), (0, 0), (0.1, 5), (0.1, 5), (0.2, 5), (0, 5)]
    assert [value for hour, value in standing(rows, "held infusion") if hour == 5] == ["0.2", "5.0"]


def test_findings_hold_faults_and_not_what_a_status_rules_out(rows):
    found = dict(rows("select finding, count from quality.findings where source = 'words'"))
    assert found["infusions with an unknown dose"] == 2
    assert "events rejected: unknown status" in found
    assert not {f"events rejected: {why}" for why in ("cancelled", "not given or not done", "not a new dose")} & {
        *found
    }


def test_a_weight_that_a_rate_needs_is_routine_like_any_other(rows):
    """Else its table would depend on the rates of the other stays that are built with it."""
    routine = f"select concept from intermediate.routine_events join core.stays using (stay_key) where {OF_STAY}"
    assert rows(routine, "prompt weight") == [("weight",)]
    assert standing(rows, "prompt weight") == [(0, "80.0"), (1, "0.1")]


def test_a_culture_is_known_from_its_draw_and_its_result_from_the_report(rows):
    query = f"""
        select specimen, result, hour(available_at), date_diff('hour', occurred_at, result_available_at)
        from core.observations where {OF_STAY}
    """
    assert rows(query, "culture_reported") == [("blood", "negative", 5, 120)]


def test_a_local_route_is_not_systemic(rows):
    query = f"""
        select observations.route, dose, dose_unit, is_systemic
        from core.observations
        join clinical.antibiotic_names as names on text_value = name and qualifier = names.route
        where {OF_STAY} order by hour
    """
    assert rows(query, "routes") == [
        ("local", 300, "mg", False),
        ("local", 1, "g", False),
        ("intravenous", 2, "g", True),
        ("enteral", None, None, True),
    ]


def test_a_device_sets_ventilation_and_room_air_ends_oxygen(rows):
    hours = f"{OF_STAY} and hour in (1, 3, 5, 7) order by hour"
    assert rows(
        f"select ventilated, noninvasive_ventilation, fio2, oxygen_flow from live.hourly_filled where {hours}",
        "devices",
    ) == [(1, 0, 50, None), (0, 1, 50, None), (0, 0, 50, None), (0, 0, 21, 0)]
    assert rows(f"select news2 from clinical.hourly_scores where {hours}", "devices") == [(2,), (2,), (2,), (0,)]


def test_a_diagnosis_needs_no_time_and_keeps_its_flag(rows):
    query = f"select text_value, present_on_admission, day(available_at) from core.observations where {OF_STAY}"
    assert sorted(rows(query, "codes")) == [("A41.9", False, 11), ("I10", True, 11)]
