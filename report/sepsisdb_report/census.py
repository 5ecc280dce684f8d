"""Every group of a source's stays that the report counts, on whichever page."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations, pairwise

import numpy as np
import pandas as pd

from sepsisdb_report.disclosure import Count, Disclosure
from sepsisdb_report.groups import Group, GroupCounts, Share
from sepsisdb_warehouse.connections import Connection, fetch_rows

MEASURES = ("age", "hospital_days", "own_days", "sofa")
FLAGS = ("is_female", "is_icu", "died")

_STAYS = """
    select
        stay_key, patient_key, admission_key, is_child, age, first_day.sofa, sex = 'female' as is_female, is_icu,
        -- A patient who is still in hospital has not survived yet.
        case when died or not is_open then died end as died,
        epoch(discharged_at - admitted_at) / 86400 as own_days,
        epoch(hospital_discharged_at - least(hospital_admitted_at, admitted_at)) / 86400 as days,
        case when hospital_admitted_at is not null then days end as hospital_days
    from core.stays
    left join (select stay_key, sofa from clinical.daily_organs where day = 0) as first_day using (stay_key)
    where source = ?
    order by admitted_at, stay_key
"""
_STEPS = """
    select cohort, criterion, coalesce(list(stay_key) filter (is_kept), []) as stays
    from intermediate.cohort_steps semi join (from core.stays where source = ?) using (stay_key)
    group by cohort, step, criterion order by cohort, step
"""
# Controls are found by the rule that labels a study's stays, but for taking an open stay as it stands so far.
_DEFINITIONS = """
    with cases as (select definition, list(stay_key) as cases from clinical.sepsis_onsets where source = $1 group by 1),
    controls as (
        select cases.definition, list(stay_key) as controls
        from cases cross join core.stays
        left join quality.site_coverage as blind
            on (blind.source, blind.kind, blind.name, blind.support) = ($1, 'definition', cases.definition, 'none')
            and blind.site is not distinct from stays.site
        where stays.source = $1 and outcome_label(
            0, false, null::bigint, null::bigint, null::bigint, null::bigint, false, cases.definition, sepsis_label,
            false, can_show(cases.definition, blind.name is not null, died)
        ) is not null
        group by 1
    )
    select definitions.*, cases, coalesce(controls, []) as controls
    from clinical.definitions join cases using (definition) left join controls using (definition)
    order by len(cases) desc, definition
"""


@dataclass
class Census:
    connection: Connection
    disclosure: Disclosure
    source: str

    @cached_property
    def stays(self) -> pd.DataFrame:
        """In order of admission, which is the order of every group."""
        types = dict.fromkeys(MEASURES, float) | dict.fromkeys(FLAGS, "boolean")
        return self.connection.execute(_STAYS, [self.source]).df().astype(types)

    @property
    def everyone(self) -> Group:
        return np.ones(len(self.stays), dtype=bool)

    @cached_property
    def steps(self) -> dict[str, list[tuple[str, Group]]]:
        """For each cohort, each criterion with the stays that are left after it."""
        steps: dict[str, list[tuple[str, Group]]] = {}
        for row in fetch_rows(self.connection, _STEPS, self.source):
            steps.setdefault(row["cohort"], []).append((row["criterion"], self._group(row["stays"])))
        return steps

    @cached_property
    def cohorts(self) -> dict[str, Group]:
        """The members of each that has any, the largest first."""
        members = {cohort: steps[-1][1] for cohort, steps in self.steps.items() if steps[-1][1].any()}
        return dict(sorted(members.items(), key=lambda one: -one[1].sum()))

    @cached_property
    def described_as(self) -> dict[str, str]:
        """The cohort whose characteristics are given for each: itself, or a larger one that is nearly the same.

        Two such columns of a table would describe the few stays between them.
        """
        found: dict[str, str] = {}
        for cohort, members in self.cohorts.items():
            near = (one for one in found.values() if self.disclosure.is_small((members ^ self.cohorts[one]).sum()))
            found[cohort] = next(near, cohort)
        return found

    @cached_property
    def definitions(self) -> dict[str, Share]:
        """For each definition that a stay meets: its cases, of the stays that it can label. The commonest is first."""
        is_child, shares = self.stays["is_child"].to_numpy(), {}
        for row in fetch_rows(self.connection, _DEFINITIONS, self.source):
            cases = self._group(row["cases"])
            # A warehouse that an earlier release built does not say whom a definition is for.
            ages = row.get("ages") or ("children" if is_child[cases].all() else "adults")
            is_of_ages = {"adults": ~is_child, "children": is_child, "all": self.everyone}[ages]
            shares[row["definition"]] = Share(cases, cases | self._group(row["controls"]) & is_of_ages)
        return shares

    @cached_property
    def pairs(self) -> dict[tuple[str, str], list[Group]]:
        """Of the stays that two definitions can both label: those that meet both, the first, the second and neither."""
        pairs = {}
        for (first, one), (second, other) in combinations(self.definitions.items(), 2):
            if (labelled := one.whole & other.whole).any():
                a, b = one.part, other.part
                pairs[first, second] = [labelled & cell for cell in (a & b, a & ~b, ~a & b, ~a & ~b)]
        return pairs

    @cached_property
    def deaths(self) -> Share:
        """Of hospital admissions, so that a patient with two stays in the ICU dies once."""
        died = self.stays.groupby("admission_key")["died"].transform("max")
        return self._flag(died, ~self.stays["admission_key"].duplicated().to_numpy())

    def patients(self, group: Group) -> Group:
        """Each patient's first stay in the group."""
        return group & ~self.stays["patient_key"].astype("Int64").where(group).duplicated().to_numpy()

    def measured(self, group: Group) -> dict[str, Group]:
        return {name: group & self.stays[name].notna().to_numpy() for name in MEASURES}

    def flags(self, group: Group) -> dict[str, Share]:
        """Each is a share of the stays for which it is known."""
        return {name: self._flag(self.stays[name], group) for name in FLAGS}

    def sepsis(self, group: Group) -> dict[str, Share]:
        return {name: Share(group & share.part, group & share.whole) for name, share in self.definitions.items()}

    def has_few(self, groups: list[Group]) -> bool:
        return any(self.disclosure.is_small(group.sum()) for group in groups)

    @cached_property
    def counts(self) -> GroupCounts:
        described = [self.everyone, *(self.cohorts[name] for name in self.described_as.values())]
        shares = [self.deaths, *(share for group in described for share in self._shares(group))]
        pairs = [cells for cells in self.pairs.values() if not self.has_few(cells)]
        flows = [[group for _, group in steps] for steps in self.steps.values()]
        spans = [(before, after) for flow in flows for before, after in combinations(flow, 2)]

        splits = [(share.whole, [share.part]) for share in shares] + [(before, [after]) for before, after in spans]
        for both, first, second, neither in pairs:
            splits.append((both | first | second | neither, [both, first, second, neither]))
            splits += [(both | first, [both]), (both | second, [both])]
        printed = [
            *(group for flow in flows for group in flow),
            *(before & ~after for flow in flows for before, after in pairwise([self.everyone, *flow])),
            *(cell for cells in pairs for cell in cells),
        ]
        kept = [
            *self.cohorts.values(),
            *map(self.patients, described),
            *(known for group in described for known in self.measured(group).values()),
            *(group for share in shares for group in (share.part, share.whole)),
        ]
        for deaths in self._deaths_of_most_ages(described):
            splits.append((deaths.whole, [deaths.part]))
            printed.append(deaths.whole)
            kept = [deaths.part, *(group for group in kept if (group != deaths.whole).any())]
        return GroupCounts(self.disclosure, self.everyone, splits, printed, kept)

    def totals(self, cohort: str) -> dict[int, Count]:
        """By their value, the counts that a study of this cohort may add up to: those of its stays and its cases."""
        members, is_child = self.cohorts.get(cohort, ~self.everyone), self.stays["is_child"].to_numpy()
        groups = [
            group
            for ages in (members, members & ~is_child, members & is_child)
            for group in (ages, self.flags(ages)["died"].part, *(one.part for one in self.sepsis(ages).values()))
        ]
        counts = [self.counts[group] for group in groups if group.any() and group in self.counts]
        # One that no page prints tells nothing. Of two with one value, the hidden one needs the care.
        known = [one for one in counts if one.is_at_risk or not one.is_hidden]
        return {one.exact: one for one in sorted(known, key=lambda one: one.is_hidden)}

    def _deaths_of_most_ages(self, groups: list[Group]) -> Iterator[Share]:
        """Adults' deaths of all, where few children died, or the reverse. Studies print the part, so the whole goes."""
        is_child = self.stays["is_child"].to_numpy()
        for died in [self.deaths.part, *(self.flags(group)["died"].part for group in groups)]:
            for ages in (is_child, ~is_child):
                if (died & ages).any() and self.has_few([died & ~ages]):
                    yield Share(died & ages, died)

    def _shares(self, group: Group) -> Iterator[Share]:
        """What Table 1 says of a group. Whom a definition cannot label is a share too, as they may be its children."""
        yield from self.flags(group).values()
        for share in self.sepsis(group).values():
            yield from (share, Share(share.whole, group))

    def _flag(self, values: pd.Series, group: Group) -> Share:
        return Share(group & values.fillna(False).to_numpy(dtype=bool), group & values.notna().to_numpy())

    def _group(self, stay_keys: list[int]) -> Group:
        return self.stays["stay_key"].isin(stay_keys).to_numpy()
