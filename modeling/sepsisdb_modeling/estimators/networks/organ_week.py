"""A network of organs by day, in which a stay may die or be discharged on the way.

`<organ>_day<k>` is `absent` exactly when `status_day<k>` is not `present`. That link is fixed; every other
arc into a day is learned from the stays present on that day. A temporal and Markov blacklist makes the
score a sum over days, so with no one leaving this is the same as one search over the whole week.
"""

from collections.abc import Iterator, Sequence
from itertools import pairwise, product

import networkx as nx
import numpy as np
import pandas as pd

from sepsisdb_modeling.bayes.encoding import States, encode
from sepsisdb_modeling.bayes.network import Network, Parents
from sepsisdb_modeling.bayes.structure.averaging import averaged_arcs, inclusion_threshold
from sepsisdb_modeling.bayes.structure.problem import Problem
from sepsisdb_modeling.bayes.structure.resampling import bootstrap
from sepsisdb_modeling.bayes.structure.search import best_arcs
from sepsisdb_modeling.bayes.tables import conditional_table, family_counts

STATUS = "status"
STATUSES = PRESENT, DIED, DISCHARGED = ["present", "died", "discharged"]
UNMEASURED, ABSENT = "unmeasured", "absent"


def node(variable: str, day: int) -> str:
    return f"{variable}_day{day}"


def week_frame(days: pd.DataFrame, organs: Sequence[str], wanted: Sequence[int]) -> pd.DataFrame:
    """A row per stay and a column per node, from rows of stay_key, day, is_leaving, died and organ states.

    A day that the record does not reach, though the stay did not end, is null.
    """
    stay, stays = pd.factorize(days["stay_key"])
    variables, day_of = [STATUS, *organs], days["day"].to_numpy()
    seen = days.assign(status=PRESENT)[variables].to_numpy(dtype=object)
    week = np.full((len(stays), len(wanted), len(variables)), np.nan, dtype=object)
    for position, day in enumerate(wanted):
        week[stay[day_of == day], position] = seen[day_of == day]
        has_left = days["is_leaving"].to_numpy() & (day_of < day)
        week[stay[has_left], position, 0] = np.where(days["died"].to_numpy()[has_left], DIED, DISCHARGED)
        week[stay[has_left], position, 1:] = ABSENT
    nodes = [node(variable, day) for day in wanted for variable in variables]
    return pd.DataFrame(week.reshape(len(stays), len(nodes)), stays, nodes, dtype=object)


def learn_arcs(
    week: pd.DataFrame, organs: Sequence[str], days: Sequence[int], score: str, replicates: int, seed: int
) -> pd.DataFrame:
    """`from`, `to`, `strength` and `direction` of each arc that some replicate learned.

    `is_kept` marks the averaged network, and `is_climbed` the one that a single climb on all the stays finds.
    """
    found = []
    for rows, causes, effects in _searches(week, organs, days):
        frame, blacklist = rows[[*causes, *effects]].dropna(), list(product([*causes, *effects], causes))
        strengths = bootstrap(frame, replicates, seed, score=score, blacklist=blacklist)
        arcs = pd.MultiIndex.from_frame(strengths[["from", "to"]])
        strengths["is_kept"] = arcs.isin(averaged_arcs(strengths))
        strengths["is_climbed"] = arcs.isin(best_arcs(Problem.of(frame, score, blacklist)))
        found.append(strengths[(strengths["direction"] > 0) | strengths["is_climbed"]])
    return pd.concat(found, ignore_index=True)


def shape(arcs: pd.DataFrame, nodes: list[str]) -> pd.DataFrame:
    """One row on the averaged network among `nodes`, and on how far it is from the single climb's."""
    arcs = arcs[arcs["to"].isin(nodes)]
    kept = arcs[arcs["is_kept"]]
    graph = nx.from_pandas_edgelist(kept, "from", "to", create_using=nx.DiGraph)
    figures = {
        "nodes": len(nodes),
        "arcs": len(kept),
        # A node's Markov blanket is its neighbours in the moral graph.
        "mean_markov_blanket": 2 * nx.moral_graph(graph).number_of_edges() / len(nodes),
        "threshold": inclusion_threshold(arcs),
        "weakest_arc": kept["strength"].min(),
        "climbed_arcs": arcs["is_climbed"].sum(),
        "climbed_arcs_not_kept": (arcs["is_climbed"] & ~arcs["is_kept"]).sum(),
    }
    return pd.DataFrame([figures])


def _searches(
    week: pd.DataFrame, organs: Sequence[str], days: Sequence[int]
) -> Iterator[tuple[pd.DataFrame, list[str], list[str]]]:
    """Each search's stays, the nodes that may only be parents in it, and the nodes whose parents it finds."""
    present = {day: week[week[node(STATUS, day)] == PRESENT] for day in days}
    nodes = {day: [node(organ, day) for organ in organs] for day in days}
    yield present[days[0]], [], nodes[days[0]]
    for before, day in pairwise(days):
        yield present[day], nodes[before], nodes[day]
        yield present[before], nodes[before], [node(STATUS, day)]


def fit_tables(
    week: pd.DataFrame, organs: Sequence[str], days: Sequence[int], grades: list[str], arcs: pd.DataFrame, iss: float
) -> Network:
    """Estimate the tables from those present, and fill in by logic what holds for those who have left."""
    states: States = {}
    gates = {node(STATUS, day): node(STATUS, before) for before, day in pairwise(days)}
    for day in days:
        states[node(STATUS, day)] = list(STATUSES)
        states |= {node(organ, day): [*grades, UNMEASURED, ABSENT] for organ in organs}
        gates |= {node(organ, day): node(STATUS, day) for organ in organs}
    parents: Parents = {name: [gates[name]] if name in gates else [] for name in states}
    for parent, child in zip(arcs["from"], arcs["to"], strict=True):
        parents[child].append(parent)

    codes, names, sizes = encode(week, states), list(states), [len(known) for known in states.values()]
    cpts = {node(STATUS, days[0]): np.eye(len(STATUSES))[STATUSES.index(PRESENT)]}
    for name in gates:
        counts = family_counts(codes, sizes, [names.index(member) for member in (*parents[name], name)])
        cpt = cpts[name] = np.zeros(counts.shape)
        if states[name] == STATUSES:
            cpt[0] = conditional_table(counts[0], iss)
            cpt[1, ..., 1] = cpt[2, ..., 2] = 1
        else:
            cpt[0, ..., :-1] = conditional_table(counts[0, ..., :-1], iss)
            cpt[1:, ..., -1] = 1
    return Network(states, parents, cpts)


def without_absence(network: Network) -> Network:
    """The network in which the organs of those who have left go on as if they had stayed.

    It gives the same probabilities for `status`, and for the organs of those present. With one state and one
    parent fewer per organ, its queries stay small however many arcs a large cohort supports.
    """
    states = {name: [state for state in known if state != ABSENT] for name, known in network.states.items()}
    parents, cpts = dict(network.parents), {}
    for name, cpt in network.cpts.items():
        cpts[name] = cpt[tuple(slice(len(states[member])) for member in (*parents[name], name))]
        if states[name] != STATUSES:
            parents[name], cpts[name] = parents[name][1:], cpts[name][STATUSES.index(PRESENT)]
    return Network(states, parents, cpts)
