"""What one export's resources become in `raw`."""

import json

import pytest

import sepsisdb
from tests.etl.fhir.resources import (
    SNOMED,
    administration,
    at,
    bundle,
    code,
    condition,
    encounter,
    observation,
    order,
    patient,
    period,
    place,
    procedure,
    quantity,
    time,
    to,
    version,
    write,
)

ICD10 = "http://hl7.org/fhir/sid/icd-10-cm"
LOCAL = "urn:hospital"
VITAL = {"category": [code("vital-signs", "categories")]}
RATE = {"dosage": {"rateQuantity": quantity(0.1, "ug/kg/min")}}


def valueless(resource, **more):
    return {name: element for name, element in resource.items() if name != "valueQuantity"} | more


def location(id, form, parent=None, **more):
    own = {"resourceType": "Location", "id": id, "name": id, "physicalType": code(form, "forms")}
    return own | ({"partOf": to(f"Location/{parent}")} if parent else {}) | more


STAYS = [
    patient(identifier=[{"type": code("MR", "types"), "system": LOCAL, "value": "0042"}]),
    location("North", "wa", type=[code("ICU", "roles")]),
    location("Room 1", "ro", "North"),
    location("Bed 1", "bd", "Room 1"),
    encounter("door", 0, 3, "EMER", partOf=to("Encounter/e")),
    encounter(
        "e", 3, 100, location=[place("Medicine", 3)], hospitalization={"dischargeDisposition": code("exp", "outcomes")}
    ),
    encounter(
        "unit",
        10,
        20,
        partOf=to("Encounter/e"),
        location=[{"location": to("Location/Bed 1")}],
        identifier=[{"system": LOCAL, "value": "77"}],
    ),
    encounter("clinic", -500, -499, "AMB"),
    encounter("never", 200, 210, status="cancelled"),
    encounter("visit", 0, 4, "EMER", "q"),
    encounter(
        "admitted", 5, 50, patient="q", location=[place("MICU", 5, 8), place("Medicine", 8, 9), place("SICU", 9)]
    ),
    encounter("return", 300, None, "EMER", "q"),
    encounter("slight", 0, 9, patient="s", location=[place("Medicine", 0)]),
    encounter(
        "mild", 1, 5, patient="s", partOf=to("Encounter/slight"), type=[{"text": "ICU"}], location=[place("SDU", 1)]
    ),
    patient("s", link=[{"type": "replaced-by", "other": to("Patient/t")}]),
    patient("u", link=[{"type": "replaces", "other": to("Patient/t")}], gender="male"),
]

POINTS = {"url": "http://hl7.org/fhir/StructureDefinition/ordinalValue", "valueDecimal": 5}
PLACE_IN_LIST = {"url": "http://example.org/display-order", "valueDecimal": 1}
EVENTS = [
    observation("door", 1, stay="door"),
    observation("query", 11, encounter=to(f"Encounter?identifier={LOCAL}|77")),
    observation("url", 12, encounter=to("https://example.org/fhir/Encounter/unit/_history/2")),
    bundle(
        {"fullUrl": "urn:uuid:1", "resource": STAYS[9]}, observation("uuid", 1, patient="q", encounter=to("urn:uuid:1"))
    ),
    observation("bytime", 30, stay=None),
    observation("outpatient", -499.5, stay="clinic"),
    observation("stranger", 1, patient="q"),
    observation("day", 0, effectiveDateTime="2024-03-02"),
    observation("month", 0, effectiveDateTime="2024-03"),
    observation("oximeter", 1, 95, "2708-6", "%", **VITAL),
    observation("gas", 1, 95, "2708-6", "%", category=[code("laboratory", "categories")]),
    observation("second", 1, code={"coding": [*code("HR", LOCAL)["coding"], *code("8867-4")["coding"]]}),
    observation("lookalike", 1, code=code("220045", LOCAL)),
    observation("urine", 1, code=code("2350-7", display="Glucose")),
    observation("bound", 1, valueQuantity=quantity(0.5, "{beats}/min") | {"comparator": "<"}, issued=time(2)),
    observation("error", 1, status="entered-in-error"),
    valueless(
        observation("pressure", 1, loinc="85354-9"),
        component=[{"code": code("8480-6"), "valueQuantity": quantity(120, "mm[Hg]")}, {"code": code("8462-4")}],
    ),
    valueless(
        observation("motor", 1, loinc="9268-4"),
        valueCodeableConcept={"coding": [{"code": "LA6566-9", "extension": [PLACE_IN_LIST, POINTS]}]},
    ),
    valueless(
        observation("unscored", 1, loinc="9268-4"),
        valueCodeableConcept={"text": "Obeys commands", "extension": [PLACE_IN_LIST]},
    ),
    observation(
        "arterial",
        1,
        90,
        "11556-8",
        "mm[Hg]",
        specimen=to("#s"),
        contained=[{"resourceType": "Specimen", "id": "s", "type": code("122554006", SNOMED)}],
    ),
    observation("vessel", 1, 40, "11556-8", "mm[Hg]"),
    valueless(observation("culture", 2, loinc="600-7"), status="registered"),
    valueless(observation("address", 1, loinc="56799-0"), valueString="12 Larkspur Lane"),
    valueless(observation("note", 1, code=code("N1", LOCAL, "Nursing note")), valueString="Zenobia slept"),
    valueless(observation("device", 1, code=code("D1", LOCAL, "O2 delivery")), valueString="Nasal cannula"),
    observation("twice", 1, 81, **version(2)),
    observation("twice", 1, 80, **version(1)),
    administration("drip", "4 ML Norepinephrine 1 MG/ML Injection", 4, 20, **RATE),
    administration(
        "ratio",
        "Levophed",
        30,
        dosage={"rateRatio": {"numerator": quantity(600, "ug"), "denominator": quantity(2, "h")}},
    ),
    administration("push", "Phenylephrine", 4, 4.1, dosage={"dose": quantity(100, "ug")}),
    administration("refused", "Dopamine", 4, 6, status="not-done", **RATE),
    order("order", "Cefepime 2 g", 3, dosageInstruction=[{"route": code("47625008", SNOMED)}]),
    administration("dose", None, 5, request=to("MedicationRequest/order"), dosage={"dose": quantity(2, "g")}),
    order("uncharted", "Meropenem", 6, "admitted", "q", dispenseRequest={"validityPeriod": period(6, 31)}),
    order("home", "Amoxicillin", 50, "admitted", "q", category=[code("discharge", "categories")]),
    procedure("tube", "40617009", 10, 15),
    condition("sepsis", code("A41.9", ICD10)),
    condition("worded", code("91302008", SNOMED)),
]

DEEP = b'{"resourceType": "Basic", "x": ' + b"[" * 500 + b"]" * 500 + b"}"
FAULTY = {
    b'{"resourceType": "Observation", "id": "cut': "malformed: not JSON, or cut short",
    b'{"resourceType": "Patient", "id": "\xe9"}': "malformed: not JSON, or cut short",
    b"[1]": "malformed: no resourceType",
    DEEP: "too deep: over 500 levels of nesting",
    json.dumps(observation("x", 1, code="8867-4")).encode(): "malformed: an Observation with no code",
    json.dumps(administration("x", None, 1)).encode(): "malformed: a MedicationAdministration with no code",
}


@pytest.fixture(scope="module")
def export(tmp_path_factory):
    folder = tmp_path_factory.mktemp("fhir")
    deep_enough = DEEP.replace(b"[]", b'"[["')
    file = write(folder / "all.ndjson.gz", b"", *FAULTY, deep_enough, *EVENTS, *STAYS)
    for stays in ("admissions", "icu"):
        sepsisdb.load("fhir", file, stays, folder / "w.duckdb", stays=stays)
    return file


@pytest.fixture(scope="module")
def raw(export):
    with sepsisdb.connect(export.with_name("w.duckdb")) as connection:

        def select(columns, table, where="true", source="admissions"):
            query = f"select {columns} from raw.{table} where source = '{source}' and {where} order by all"
            return connection.execute(query).fetchall()

        yield select


@pytest.fixture
def event(raw):
    return lambda id, columns, **source: raw(columns, "events", f"split_part(event_id, ':', 1) like '%/{id}'", **source)


def test_a_stay_runs_from_the_emergency_door(raw):
    assert raw("encounter_id, patient_id, arrived_at, admitted_at, discharged_at, is_open", "encounters") == [
        ("admitted", "q", at(0), at(5), at(50), None),
        ("e", "p", at(0), at(3), at(100), None),
        ("return", "q", at(300), None, None, True),
        ("slight", "u", None, at(0), at(9), None),
    ]
    assert raw(
        "sex, year(birth_date), disposition, utc_offset_minutes, unit, is_icu", "encounters", "patient_id = 'p'"
    ) == [("female", 1950, "exp", -300, "Medicine", True)]


def test_a_bed_is_in_its_ward_and_the_patient_returns_from_it(raw):
    assert raw("entered_at, unit, level_of_care, bed", "locations", "encounter_id = 'e'") == [
        (at(0), "Emergency Department", "Emergency Department", None),
        (at(3), "Medicine", "Medicine", None),
        (at(10), "North", "ICU", "Bed 1"),
        (at(20), "Medicine", "Medicine", None),
    ]


def test_free_text_that_could_name_somebody_is_not_kept(event):
    assert [event(id, "value") for id in ("address", "note", "device")] == [[(None,)], [(None,)], [("Nasal cannula",)]]


def test_a_stay_in_step_down_is_no_intensive_care(raw):
    assert raw("encounter_id", "encounters", "not is_icu", source="icu") == [("mild",)]
    assert raw("entered_at, unit", "locations", "encounter_id = 'slight'")[-1] == (at(5), "Medicine")


def test_a_stay_follows_a_line_of_mergers(raw):
    assert raw("patient_id, sex", "encounters", "encounter_id = 'slight'") == [("u", "male")]


def test_icu_stays_come_from_encounters_or_locations(raw, event):
    assert raw("encounter_id, admission_id, arrived_at, admitted_at, discharged_at", "encounters", source="icu") == [
        ("admitted-icu-1", "admitted", None, at(5), at(8)),
        ("admitted-icu-2", "admitted", None, at(9), at(50)),
        ("mild", "slight", None, at(1), at(5)),
        ("unit", "e", None, at(10), at(20)),
    ]
    found = {id: event(id, "encounter_id", source="icu") for id in ("door", "url", "sepsis", "ratio")}
    assert found == {"door": [("unit",)], "url": [("unit",)], "sepsis": [("unit",)], "ratio": []}


def test_a_source_holds_one_kind_of_stay(export):
    with pytest.raises(sepsisdb.SepsisdbError, match="was loaded with --stays icu"):
        sepsisdb.load("fhir", export, "icu", export.with_name("w.duckdb"))


def test_every_kind_of_reference_leads_to_the_stay(event):
    for id in ("door", "query", "url", "bytime"):
        assert event(id, "encounter_id, problem") == [("e", None)]
    assert event("uuid", "encounter_id") == [("admitted",)]
    assert event("outpatient", "encounter_id") == []
    assert event("stranger", "problem") == [("its subject is not the patient of its encounter",)]


@pytest.mark.parametrize(
    "id, columns, expected",
    [
        ("day", "occurred_at, date_only", [(at(29), True)]),
        ("month", "occurred_at, problem", [(None, "unreadable occurred_at: no FHIR dateTime")]),
        ("oximeter", "attribute", [("59408-5",)]),
        ("gas", "attribute", [("2708-6",)]),
        ("second", "attribute", [("8867-4",)]),
        ("lookalike", "attribute", [("urn:hospital|220045",)]),
        ("urine", "attribute", [("2350-7",)]),
        ("bound", "value, unit, available_at", [("<0.5", "/min", at(2))]),
        ("error", "status", [("entered-in-error",)]),
        ("pressure", "attribute, value", [("8462-4", None), ("8480-6", "120")]),
        ("motor", "value", [("5",)]),
        ("unscored", "value", [("Obeys commands",)]),
        ("arterial", "specimen, problem", [("122554006", None)]),
        ("vessel", "problem", [("not an arterial specimen",)]),
        ("culture", "specimen, status", [("blood", "registered")]),
        ("twice", "value", [("81",)]),
        ("drip", "occurred_at, value", [(at(4), "0.1"), (at(16), "0.1"), (at(20), "0")]),
        ("ratio", "attribute, value, unit", [("norepinephrine", "300.0", "ug/h")]),
        ("push", "attribute, value, unit", [("Phenylephrine", "100", "ug")]),
        ("refused", "status", [("not-done",)]),
        ("dose", "attribute, value, dose, unit, route", [("antibiotic", "Cefepime 2 g", "2", "g", "47625008")]),
        ("order", "value", []),
        ("uncharted", "occurred_at, status", [(at(6), None), (at(30), None)]),
        ("home", "value", []),
        ("tube", "occurred_at, value", [(at(10), "1"), (at(15), "0")]),
        ("sepsis", "attribute, value, unit", [("diagnosis", "A41.9", "icd10")]),
    ],
)
def test_a_resource_gives_its_events(event, id, columns, expected):
    assert event(id, columns) == expected


def test_a_faulty_resource_is_rejected_alone_with_its_place(raw):
    expected = [(f"line {line}", reason) for line, reason in enumerate(FAULTY.values(), 2)]
    assert raw("place, reason", "unread_records", "place is not null") == expected


def test_what_is_not_read_is_counted(raw):
    assert dict(raw("reason, records", "unread_records", "place is null")) == {
        "Basic is not read": 1,
        "an Encounter of class AMB": 1,
        "an Encounter that did not take place": 1,
        "in no stay": 1,
        "a later version is known": 1,
        "an order where doses are charted": 1,
        "an order for use at home": 1,
        "a Condition with no ICD code": 1,
    }
