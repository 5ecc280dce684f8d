"""An EM step and hourly filtering of the dynamic network, against pyAgrum and pgmpy on the unrolled network.

200 stays of 24 hours, eight measurements with the gaps of real records, one thread. The peers run the first
few stays, and their times are scaled to 200. Imports, compilation and unrolling are left out for all.
No peer has EM with tables shared between slices, so their step is built from their exact inference.
bnlearn cannot do this work: it has no exact inference of its own, only sampling or the package gRain.
"""

from collections.abc import Callable
from functools import partial
from unittest.mock import patch

import numpy as np
import pyagrum
from pgmpy.inference import VariableElimination
from scipy.special import expit
from threadpoolctl import threadpool_limits

from benchmarks.harness import Cost, arguments, report, timed
from sepsisdb_modeling.bayes.dynamic import switching_filter
from sepsisdb_modeling.bayes.dynamic.expectation import Gaps, expected_counts, find_gaps
from sepsisdb_modeling.bayes.dynamic.model import DynamicNetwork
from sepsisdb_modeling.bayes.dynamic.slices import Slices
from sepsisdb_modeling.bayes.network import Network
from sepsisdb_modeling.bayes.tables import conditional_table
from sepsisdb_modeling.estimators.dbn import AGE_DEPENDENT
from tests.random_dbn import random_network, sample

STAYS, HOURS = 200, 24
SIZES = {"sbp": 5, "dbp": 4, "heart_rate": 6, "temperature": 5, "wbc": 5, "bands": 3, "resp_rate": 6, "paco2": 3}
MISSING_SHARE = dict.fromkeys(SIZES, 0.3) | {"temperature": 0.55, "wbc": 0.9, "bands": 0.95, "paco2": 0.95}


# Given nodes, their joint posterior, with an axis for each.
Posterior = Callable[[list[str]], np.ndarray]


def to_pyagrum(network: Network) -> pyagrum.BayesNet:
    peer = pyagrum.BayesNet()
    for node, states in network.states.items():
        peer.add(pyagrum.LabelizedVariable(node, node, states))
    for node, parents in network.parents.items():
        for parent in reversed(parents):
            peer.addArc(parent, node)
        peer.cpt(node).fillWith(network.cpts[node].ravel().tolist())
    return peer


def evidence(slices: Slices, stay: int, hours: int) -> dict[str, str]:
    own = {name: codes[slices.starts[stay] :][:hours] for name, codes in slices.codes.items()}
    seen = {f"{name}_{hour}": f"s{code}" for name in own for hour, code in enumerate(own[name]) if code >= 0}
    return {"age": f"s{slices.age[stay]}", **seen}


def pyagrum_filter(peer: pyagrum.BayesNet, slices: Slices) -> list[float]:
    posteriors = []
    for stay, hour in zip(slices.stay, slices.number, strict=True):
        engine = pyagrum.LazyPropagation(peer)
        engine.setEvidence(evidence(slices, stay, hour + 1))
        engine.addTarget(f"sepsis_{hour}")
        posteriors.append(engine.posterior(f"sepsis_{hour}")[1])
    return posteriors


def pgmpy_filter(engine: VariableElimination, slices: Slices) -> list[float]:
    return [
        engine.query([f"sepsis_{hour}"], evidence(slices, stay, hour + 1), show_progress=False).values[1]
        for stay, hour in zip(slices.stay, slices.number, strict=True)
    ]


def pyagrum_posterior(peer: pyagrum.BayesNet, seen: dict[str, str]) -> Posterior:
    engine = pyagrum.LazyPropagation(peer)
    engine.setEvidence(seen)
    engine.makeInference()
    return lambda nodes: (
        engine.jointPosterior(set(nodes)).reorganize(nodes[::-1]) if len(nodes) > 1 else engine.posterior(nodes[0])
    ).toarray()


def pgmpy_posterior(engine: VariableElimination, seen: dict[str, str]) -> Posterior:
    return lambda nodes: engine.query(nodes, seen, show_progress=False).values


def peer_step(
    condition: Callable[[dict[str, str]], Posterior], model: DynamicNetwork, slices: Slices, sepsis: np.ndarray
) -> list[np.ndarray]:
    """The peer is asked only about the values that are missing before a chain's last observation."""
    counts = {name: np.zeros_like(table) for name, table in model.chains.items()}
    for stay, start in enumerate(slices.starts):
        path = sepsis[start : start + HOURS]
        states = {f"sepsis_{hour}": ("no", "yes")[state] for hour, state in enumerate(path)}
        posterior = condition(evidence(slices, stay, HOURS) | states)
        for name, table in counts.items():
            own, codes = table[slices.age[stay] % len(table)], slices.codes[name][start : start + HOURS]
            for hour in range(np.flatnonzero(codes >= 0).max(initial=-1) + 1):
                pair = range(max(hour - 1, 0), hour + 1)
                hidden = [f"{name}_{one}" for one in pair if codes[one] < 0]
                cells = [slice(SIZES[name]) if codes[one] < 0 else codes[one] for one in pair]
                own[path[hour], *([] if hour else [-1]), *cells] += posterior(hidden) if hidden else 1
    return [conditional_table(table, iss=1) for table in counts.values()]


def all_gaps(model: DynamicNetwork, slices: Slices, sepsis: np.ndarray) -> list[Gaps]:
    return [find_gaps(slices, sepsis, name, SIZES[name], len(table) > 1) for name, table in model.chains.items()]


def our_step(model: DynamicNetwork, gaps: list[Gaps]) -> list[np.ndarray]:
    pairs = zip(gaps, model.chains.values(), strict=True)
    return [conditional_table(expected_counts(own, table)[0], iss=1) for own, table in pairs]


def compare(labelling: str, peer_stays: int) -> None:
    rng = np.random.default_rng(0)
    model = random_network(rng, SIZES, AGE_DEPENDENT, ages=4, sepsis=labelling)
    slices, sepsis = sample(rng, model, STAYS, HOURS, MISSING_SHARE)
    few, unrolled = slices.where(slices.stay < peer_stays), model.unroll(HOURS)
    agrum, pgmpy = to_pyagrum(unrolled), VariableElimination(unrolled.to_pgmpy())

    def scaled(cost: Cost) -> Cost:
        return cost.scaled(STAYS / peer_stays)

    ours, posteriors = timed(lambda: expit(model.log_odds(slices)), repeats=5)
    peers = {"pyAgrum": timed(lambda: pyagrum_filter(agrum, few)), "pgmpy": timed(lambda: pgmpy_filter(pgmpy, few))}
    for _, theirs in peers.values():
        np.testing.assert_allclose(theirs, posteriors[: len(theirs)], atol=1e-9, rtol=0)
    report(f"Filtering, sepsis {labelling}", ours, {name: scaled(cost) for name, (cost, _) in peers.items()}, "50x")

    preparing, gaps = timed(lambda: all_gaps(model, slices, sepsis), repeats=5)
    ours, _ = timed(lambda: our_step(model, gaps), repeats=5)
    expected, costs = our_step(model, all_gaps(model, few, sepsis[: len(few.stay)])), {}
    for name, condition in {
        "pyAgrum": partial(pyagrum_posterior, agrum),
        "pgmpy": partial(pgmpy_posterior, pgmpy),
    }.items():
        cost, tables = timed(partial(peer_step, condition, model, few, sepsis))
        for table, own in zip(tables, expected, strict=True):
            np.testing.assert_allclose(table, own, atol=1e-9, rtol=0)
        costs[name] = scaled(cost)
    report(f"One EM step, sepsis {labelling}", ours, costs, "500x")
    print(f"  Finding the gaps, once before all steps: {preparing.seconds:.4f} s")

    if labelling == "switching":
        with patch.object(switching_filter, "LARGEST_EXACT_TABLE", 0):
            error = np.abs(expit(model.log_odds(slices)) - posteriors)
        print(f"\nError of the approximate filter in P(sepsis): mean {error.mean():.5f}, largest {error.max():.4f}")


if __name__ == "__main__":
    quick = arguments(__doc__).parse_args().quick
    pyagrum.setNumberOfThreads(1)
    with threadpool_limits(1):
        for labelling in ("absorbing", "constant", "switching"):
            compare(labelling, peer_stays=1 if quick else 20)
