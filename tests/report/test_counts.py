"""The index, the data page and the cohorts page, against SQL and against a reader who subtracts."""

import re
from itertools import pairwise

import duckdb
import numpy as np
import pytest

import sepsisdb
from sepsisdb_report import cohorts, coverage, overview
from sepsisdb_report.balance import Balance
from sepsisdb_report.blocks import Flow, Table
from sepsisdb_report.disclosure import Disclosure
from sepsisdb_report.reader import Reader
from sepsisdb_report.wording import words
from tests.cases import Case
from tests.report.subtraction import given_back

CASES = {
    "report_feed": Case(
        "\n".join(
            [
                *(f"s{n}, 01:00, pain, 3" for n in range(20)),
                *(f"s{n}, 01:00, sodium, clotted" for n in range(12)),
                *(f"s{n}, 01:00, {concept}, 9000" for n in range(9) for concept in ("heart_rate", "resp_rate")),
                "s0, 02:00, Call the daughter of Mrs Lovelace, yes",
            ]
        )
    )
}


@pytest.fixture
def connection(warehouse_copy):
    with duckdb.connect(warehouse_copy) as connection:
        yield connection


def table(page, title):
    (found,) = (block for block in page.blocks() if isinstance(block, Table) and block.title.startswith(title))
    return found.cells


def counted(cell):
    """The part and the whole of "16 of 43 (37%)", once the share is checked."""
    part, whole, share = (
        float(one.replace(",", "")) for one in re.fullmatch(r"(\S+) of (\S+) \((.*)%\)", cell).groups()
    )
    assert share == pytest.approx(100 * part / whole, abs=0.5)
    return part, whole


def test_table_one_and_the_flows_are_the_warehouses_own_counts(connection):
    page = cohorts.page(Reader(connection, Disclosure(1), {}))
    cells = table(page, "Table 1").set_index("Characteristic")
    expected = connection.sql("""
        select
            cohort, count(*), count(distinct patient_key), median(age), count(*) filter (sex = 'female'), count(sex),
            count(*) filter (stay_key in (select stay_key from clinical.sepsis_onsets where definition = 'sepsis3')),
            count(*) filter (not is_child)
        from cohorts.members join core.stays using (stay_key) group by cohort
    """).fetchall()
    assert len(expected) == cells.shape[1] > 3
    for cohort, stays, patients, age, female, known, septic, adults in expected:
        column = cells[words(cohort)]
        assert (column["Stays"], column["Patients"]) == (str(stays), str(patients))
        assert float(column["Age, years"].split()[0]) == pytest.approx(age, abs=0.5)
        assert (counted(column["Female"]), counted(column["Sepsis-3"])) == ((female, known), (septic, adults))

    flows = {block.title: [step[1:] for step in block.steps] for block in page.blocks() if isinstance(block, Flow)}
    steps = connection.sql("""
        select cohort, list((lost::varchar, remaining::varchar) order by step) from cohorts.attrition
        where cohort != 'all_stays' group by cohort
    """).fetchall()
    assert flows == {words(cohort): own for cohort, own in steps}


@pytest.mark.parametrize("minimum", [11, 40])
def test_no_hidden_count_of_the_cohorts_page_follows_from_the_others(connection, minimum):
    page = cohorts.page(Reader(connection, Disclosure(minimum), {}))
    printed, sums, members = {}, [], {"All stays": ("All stays",)}
    # Cohorts that begin with the same criteria share those steps.
    for flow in (block for block in page.blocks() if isinstance(block, Flow)):
        paths = [tuple(step[0] for step in flow.steps[: place + 1]) for place in range(len(flow.steps))]
        for path, (_, lost, remaining) in zip(paths, flow.steps, strict=True):
            printed |= {path: remaining, ("lost", path): lost}
        sums += [(before, [after, ("lost", after)]) for before, after in pairwise(paths)]
        members[flow.title] = paths[-1]

    def same(name, text):
        printed[len(printed)] = text
        sums.append((name, [len(printed) - 1]))

    adults = ("All stays", "Must be adult")
    cells = table(page, "Table 1").set_index("Characteristic")
    for cohort, size in cells.loc["Stays"].items():
        same(members[cohort], size)
    same(adults, re.search(r" of ([\d,]+( to [\d,]+)?)", cells.loc["Sepsis-3 septic shock", "All stays"])[1])
    for _, pair in table(page, "Each pair").query("Neither != 'hidden'").iterrows():
        four = {(pair["First"], pair["Second"], name): text for name, text in pair.iloc[2:6].items()}
        printed |= four
        sums.append((adults, list(four)))

    assert any(text.startswith("<") for text in printed.values())
    assert given_back(printed, sums) == []


def test_the_index_counts_sepsis_among_the_stays_that_can_be_labelled_and_a_death_once(connection):
    connection.execute("""
        create temp table blind as select stay_key from core.stays anti join clinical.sepsis_onsets using (stay_key)
            order by stay_key limit 100;
        update core.stays set site = 'no cultures' where stay_key in (from blind);
        create or replace view quality.site_coverage as
            select 'synthetic' as source, 'no cultures' as site, 'definition' as kind, 'sepsis3' as name,
                'none' as support, 'cultures' as missing;
        update core.stays set admission_key = 1 where stay_key in (select stay_key from core.stays where died limit 2);
    """)
    row = next(overview.page(Reader(connection, Disclosure(1), {}), {}, {}).blocks()).values
    septic, labelled, died, admissions = connection.execute("""
        select
            (select count(*) from clinical.sepsis_onsets where definition = 'sepsis3'),
            count(*) filter (not is_child and site != 'no cultures'),
            count(distinct admission_key) filter (died), count(distinct admission_key)
        from core.stays
    """).fetchone()
    assert counted(row["Sepsis (Sepsis-3)"]) == (septic, labelled)
    assert counted(row["Admissions ending in death"]) == (died, admissions)
    assert labelled < 320 and admissions == 399


@pytest.mark.parametrize("children", ["turn <= 20", "turn > 20"])
def test_one_death_does_not_follow_from_all_deaths_and_those_of_the_other_ages(connection, children):
    connection.execute(f"""
        update core.stays set admission_key = stay_key, is_open = false,
            is_child = {children}, died = turn between 20 and 80
        from (select stay_key as id, row_number() over (order by stay_key) as turn from core.stays) where stay_key = id
    """)
    reader = Reader(connection, Disclosure(11), {})
    row = next(overview.page(reader, {}, {}).blocks()).values
    assert row["Admissions ending in death"] == "61 to 70 of 400"
    for_studies = reader.census["synthetic"].totals("all_stays")
    assert (for_studies[60].is_hidden, for_studies[61].is_hidden) == (False, True)


def test_time_in_a_unit_is_not_called_length_of_stay(connection):
    connection.execute("""
        update core.stays set hospital_admitted_at = admitted_at - interval 3 days,
            hospital_discharged_at = admitted_at + interval 30 days, discharged_at = admitted_at + interval 2 days
    """)
    cells = cohorts.characteristics(Reader(connection, Disclosure(11), {}), "synthetic", ["all_stays"]).cells
    days = dict(cells[cells["Characteristic"].str.endswith("days")].to_numpy())
    assert days == {
        "Length of hospital stay, days": "33 (33 to 33)",
        "Time in the ICU or other unit, days": "2 (2 to 2)",
    }


@pytest.fixture
def feed(cases):
    with sepsisdb.connect(cases) as connection:
        yield Balance(Reader(connection, Disclosure(11), {}), "report_feed")


def test_each_reason_for_a_reject_is_totalled_over_its_concepts(feed):
    assert [(row["Reason"], row["Events"], row["Stays"]) for row in feed.reasons()] == [
        ("implausible value", "18 of 30 (60%)", "<11"),
        ("not a number", "12 of 30 (40%)", "12"),
    ]
    assert [(row["Concept"], row["Events"]) for row in feed.reasons_by_concept()] == [
        ("Sodium", "12"),
        ("Heart rate", "<11"),
        ("Resp rate", "<11"),
    ]


def test_an_attribute_of_few_stays_is_neither_named_nor_given_by_the_total(feed):
    assert [(row["Attribute"], row["Events"]) for row in feed.attributes()] == [
        ("pain", "hidden"),
        ("(1 rarer attribute, not named here)", "<11"),
    ]
    assert feed.outcomes()["Unmapped"] == "21"


@pytest.mark.parametrize("minimum", [2, 5, 11, 20])
def test_nearly_full_coverage_is_drawn_nearly_full_and_no_shade_gives_a_count(minimum):
    for present in (max(minimum, 4), 23, 140, 8000):
        shades = coverage.shades(np.arange(present + 1), np.array(present), minimum)
        assert (shades[0], shades[-2], shades[-1]) == (0, 1, 1)
        assert np.unique(shades, return_counts=True)[1].min() > 1
        assert np.abs(shades * present - np.arange(present + 1)).max() < max(minimum, 4)
    assert np.isnan(coverage.shades(np.array(1), np.array(minimum - 1), minimum))
