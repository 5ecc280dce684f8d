"""Which rows are systemic doses, and which cultures are of blood or are screens. Each example is a stay of its own."""

import csv
import io

import duckdb
import pytest

from tests.cases import Case

IV, ORAL, UNKNOWN = True, False, None
# (name, route in the unit's place): (drug, is_parenteral)
DOSES = {
    ("Vancomycin 1 g (draw trough before 4th dose)", "IV"): ("vancomycin", IV),
    ("Vancomycin IVPB [check level first]", ""): ("vancomycin", IV),
    ("Vancomycin 1,250 mg, trough due 06:00", "IV"): ("vancomycin", IV),
    ("Vancomycin 15 mg/kg per pharmacy", "IV"): ("vancomycin", IV),
    ("Gentamicin 80 mg/2 mL - peak 30 min later", "IM"): ("gentamicin", IV),
    ("Cefazolin 2 g (for eye surgery)", "IV"): ("cefazolin", IV),
    ("Cefepime 2 g, flush the lock afterwards", ""): ("cefepime", IV),
    ("Amoxicillin 500 mg for ear infection", "PO"): ("amoxicillin", ORAL),
    ("Cipro 500 mg tablet", "mg"): ("ciprofloxacin", ORAL),
    ("Cipro500", ""): ("ciprofloxacin", UNKNOWN),
    ("Ciproxin", "po"): ("ciprofloxacin", ORAL),
    ("VANCOCIN", "intraven"): ("vancomycin", IV),
    ("Vancomycinhydrochlorid", "1 g"): ("vancomycin", UNKNOWN),
    ("Meropenem", ""): ("meropenem", IV),
    ("Fluconazole", "PO"): ("fluconazole", ORAL),
    ("Valacyclovir", "PO"): ("valaciclovir", ORAL),
}
NO_DOSES = [
    *(("Tobramycin", route) for route in ("NEBULIZATION", "Aerosol", "Endotracheal", "intrathecal", "IP", "Sideways")),
    *(("Erythromycin", route) for route in ("OPH", "Op", "Both Eyes", "Topical route", "application")),
    *(
        (name, "")
        for name in (
            "Ciprofibrate 100 mg",
            "Ciproheptadina",
            "Penicillamine",
            "Penicillin skin test",
            "Vancomycin random",
            "Vancomycin (trough)",
            "Vancomycin, draw trough",
            "Vancomycin trough before 1 g dose",
            "Vancomycin 15 mg/L random",
            "Gentamicin peak",
            "Amikacin, serum",
            "VANCOMYCIN PHARMACY TO DOSE",
            "Vancomycin IV per pharmacy protocol",
            "VANCOMYCIN CONSULT TO PHARMACY",
            "Vancomycin intermittent dosing",
            "Vancomycin 1 g placeholder",
            "Vancomycin resistant enterococcus",
            "Tobramycin 300 mg (for nebulization)",
            "Gentamicin 5 mg intraventricular",
            "Cipro HC",
            "Acyclovir 5% ointment",
            "Heparin",
        )
    ),
]
# (test, specimen): kind
CULTURES = {
    ("culture", "Blood"): "blood",
    ("Blood culture", "Left antecubital"): "blood",
    ("Surveillance blood culture", "Blood"): "blood",
    ("Catheter tip culture", "Central line"): "other",
    ("Viral culture", "Blood"): "other",
    ("culture", "Serology/blood"): "screen",
    ("culture", "Blood (Toxo)"): "screen",
    ("CMV IgG antibody", "Blood"): "screen",
    ("Culture with direct fluorescent antibody", "Sputum"): "other",
    ("Culture with serological typing", "Stool"): "other",
    ("Legionella antigen", "Urine"): "other",
    ("culture", "Urine"): "other",
    ("Urine screen with reflex culture", "Urine"): "other",
    ("Wound culture", "Groin"): "other",
    ("Wound culture, rule out MRSA", "Swab"): "other",
    ("culture", "Rapid Respiratory Viral Screen & Culture"): "other",
    ("culture", "Nares"): "screen",
    ("culture", "Nasal swab MRSA"): "screen",
    ("culture", "Rectal swab for VRE"): "screen",
    ("culture", "Wound swab, MRSA"): "other",
    ("culture", "MRSA by PCR, left nares"): "screen",
    ("culture", "Candida auris surveillance"): "screen",
    ("MRSA culture", "Throat"): "screen",
    ("MRSA screen culture", "Wound"): "screen",
    ("VRE culture", "Stool"): "screen",
    ("Culture, CRE screen", "Swab"): "screen",
    ("Admission screen culture", "Swab"): "screen",
    ("Surveillance culture", "Sputum"): "screen",
}


def stay(example):
    return " by ".join(example).strip()


def events():
    text = io.StringIO()
    rows = csv.writer(text)
    rows.writerow(["encounter_id", "occurred_at", "attribute", "value", "unit", "specimen"])
    rows.writerows([stay(dose), "02:00", "antibiotic", *dose] for dose in [*DOSES, *NO_DOSES])
    # What grew says nothing of why the culture was taken.
    rows.writerows([stay(culture), "01:00", culture[0], "MRSA", "", culture[1]] for culture in CULTURES)
    rows.writerows([["fungal", "01:00", "culture", "blood"], ["fungal", "02:00", "antifungal", "Micafungin", "IV"]])
    return text.getvalue()


def load(folder, source, db):
    names = [stay(example) for example in [*DOSES, *NO_DOSES, *CULTURES]] + ["fungal"]
    stays = "\n".join(["encounter_id, admitted_at, discharged_at", *(f'"{name}", 00:00, 24:00' for name in names)])
    Case(events(), stays)(folder, source, db)
    with duckdb.connect(db) as connection:
        connection.executemany(
            "insert into raw.user_attributes (source, attribute, concept) values (?, ?, 'culture')",
            [(source, test) for test, _ in CULTURES],
        )


CASES = {"doses_and_cultures": load}
OF_STAY = "join core.stays using (stay_key) where source = 'doses_and_cultures' and encounter_id = ?"


@pytest.mark.parametrize("dose", [*DOSES, *NO_DOSES], ids=stay)
def test_a_dose_is_a_systemic_drug_given(rows, dose):
    found = rows(f"select drug, is_parenteral from intermediate.antimicrobial_doses {OF_STAY}", stay(dose))
    assert found == ([DOSES[dose]] if dose in DOSES else [])


def test_an_unknown_route_in_the_place_of_the_unit_is_listed(rows):
    unknown = rows("select word from quality.unknown_words where source = 'doses_and_cultures' and kind = 'route'")
    assert unknown == [("Sideways",)]


def test_an_antifungal_is_a_dose_and_no_suspicion(rows):
    assert rows(f"select class from intermediate.antimicrobial_doses {OF_STAY}", "fungal") == [("antifungal",)]
    assert rows(f"select onset_at from intermediate.suspicions {OF_STAY}", "fungal") == []


@pytest.mark.parametrize("culture", CULTURES, ids=stay)
def test_blood_cultures_and_screens_are_told_from_others(rows, culture):
    found = rows(f"select is_blood, is_screen from intermediate.cultures {OF_STAY}", stay(culture))
    assert found == [(CULTURES[culture] == "blood", CULTURES[culture] == "screen")]
