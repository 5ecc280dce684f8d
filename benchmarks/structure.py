"""500 bootstraps of BIC hill climbing against bnlearn, pyAgrum and pgmpy, each on one thread.

The peers run the number of replicates stated beside each, and their times are scaled to 500. Imports,
compilation and reading the data are left out for all. bnlearn must find our arcs and strengths; the
others break ties their own way, so they must reach a like score. A peer that is not installed is skipped.
"""

import shutil
import subprocess
import tempfile
from collections.abc import Iterable
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pandas as pd
from pgmpy.causal_discovery import ExpertKnowledge, HillClimbSearch
from threadpoolctl import threadpool_limits

from benchmarks.harness import Cost, arguments, report, timed, timed_process
from sepsisdb import bayes

REPLICATES = 500

BNLEARN = """
library(bnlearn)
arguments <- commandArgs(trailingOnly = TRUE)
setwd(arguments[1])
data <- read.csv("data.csv", colClasses = "factor")
blacklist <- read.csv("blacklist.csv")
if (nrow(blacklist) == 0) blacklist <- NULL
write.csv(arcs(hc(data, blacklist = blacklist)), "arcs.csv", row.names = FALSE)
cat(system.time(strengths <- boot.strength(
    data, R = as.integer(arguments[2]), algorithm = "hc", algorithm.args = list(blacklist = blacklist)
))[["elapsed"]], file = "seconds.txt")
write.csv(as.data.frame(strengths), "strengths.csv", row.names = FALSE)
"""

Arcs = list[tuple[str, str]]


def sampled(rows: int, slices: int, width: int, states: tuple[int, int]) -> tuple[pd.DataFrame, Arcs]:
    """Rows from a random first-order temporal network, and the blacklist that says it is one."""
    random = np.random.default_rng(0)
    nodes = [(time, variable) for time in range(slices) for variable in range(width)]
    sizes = random.integers(*states, size=width, endpoint=True)
    columns: dict[tuple[int, int], np.ndarray] = {}
    for time, variable in nodes:
        within = random.choice(variable, min(variable, 1 if time else random.integers(1, 3)), replace=False)
        parents = [(time, other) for other in within] + [(time - 1, variable)] * (time > 0)
        size = sizes[variable]
        table = 0.1 / size + 0.9 * random.dirichlet([0.5] * size, [sizes[other] for _, other in parents])
        bounds = table[tuple(columns[parent] for parent in parents)].cumsum(axis=-1)[..., :-1]
        columns[time, variable] = (random.random((rows, 1)) > bounds).sum(axis=1)
    name = {node: "t{}_v{}".format(*node) for node in nodes}
    frame = pd.DataFrame({name[node]: [f"s{code}" for code in columns[node]] for node in nodes})
    return frame.astype("category"), [(name[a], name[b]) for a in nodes for b in nodes if not 0 <= b[0] - a[0] <= 1]


def bnlearn_cost(frame: pd.DataFrame, blacklist: Arcs, replicates: int, rscript: str, ours: pd.DataFrame) -> Cost:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        frame.to_csv(folder / "data.csv", index=False)
        pd.DataFrame(blacklist, columns=["from", "to"]).to_csv(folder / "blacklist.csv", index=False)
        (folder / "run.R").write_text(BNLEARN)
        process = timed_process([rscript, folder / "run.R", folder, str(replicates)])
        seconds = float((folder / "seconds.txt").read_text())
        arcs, strengths = pd.read_csv(folder / "arcs.csv"), pd.read_csv(folder / "strengths.csv")
    assert set(bayes.hill_climb(frame, blacklist=blacklist).edges()) == set(arcs.itertuples(index=False, name=None))
    both = ours.merge(strengths, on=["from", "to"])
    standard_error = 0.5 * np.sqrt(1 / replicates + 1 / REPLICATES)
    assert (both["strength_x"] - both["strength_y"]).abs().max() < 4 * standard_error
    return Cost(seconds, process.peak_gib)


def check_score(frame: pd.DataFrame, blacklist: Arcs, arcs: Iterable[tuple[str, str]]) -> None:
    ours, theirs = (bayes.node_scores(frame, dag).sum() for dag in (bayes.hill_climb(frame, "bic", blacklist), arcs))
    assert abs(theirs / ours - 1) < 0.02, (ours, theirs)


def pyagrum_cost(frame: pd.DataFrame, blacklist: Arcs, replicates: int) -> Cost:
    """Resampling is timed, as it is for us and bnlearn. Rows are reweighted, which spares loading each resample."""
    import pyagrum

    learner = pyagrum.BNLearner(frame)
    learner.useGreedyHillClimbing().useScoreBIC().useNoPrior().setNumberOfThreads(1)
    for arc in blacklist:
        learner.addForbiddenArc(*arc)
    check_score(frame, blacklist, [(frame.columns[a], frame.columns[b]) for a, b in learner.learnDAG().arcs()])
    random = np.random.default_rng(0)

    def resample_and_learn(_: int) -> None:
        for row, weight in enumerate(random.multinomial(len(frame), np.full(len(frame), 1 / len(frame))).tolist()):
            learner.setRecordWeight(row, weight)
        learner.learnDAG()

    return timed(lambda: list(map(resample_and_learn, range(replicates))))[0]


def pgmpy_cost(frame: pd.DataFrame, blacklist: Arcs) -> Cost:
    search = HillClimbSearch(
        scoring_method="bic-d",
        expert_knowledge=ExpertKnowledge(forbidden_edges=blacklist),
        tabu_length=0,
        return_type="dag",
        show_progress=False,
    )
    resample = frame.sample(frac=1, replace=True, random_state=0)
    cost, _ = timed(lambda: search.fit(resample))
    check_score(resample, blacklist, search.causal_graph_.edges())
    return cost


def has_bnlearn(rscript: str) -> bool:
    command = [rscript, "-e", "library(bnlearn)"]
    return shutil.which(rscript) is not None and subprocess.run(command, capture_output=True).returncode == 0


def compare(work: str, frame: pd.DataFrame, blacklist: Arcs, few: int, rscript: str) -> None:
    bayes.bootstrap(frame, 1)
    ours, strengths = timed(lambda: bayes.bootstrap(frame, REPLICATES, blacklist=blacklist, threads=1), repeats=3)
    peers, skipped = {}, []
    if has_bnlearn(rscript):
        peers[f"bnlearn ({few}, scaled)"] = bnlearn_cost(frame, blacklist, few, rscript, strengths).scaled(1 / few)
    else:
        skipped.append("bnlearn (see --rscript)")
    if find_spec("pyagrum"):
        peers[f"pyAgrum ({few}, scaled)"] = pyagrum_cost(frame, blacklist, few).scaled(1 / few)
    else:
        skipped.append("pyAgrum")
    peers["pgmpy (1, scaled)"] = pgmpy_cost(frame, blacklist)
    costs = {peer: cost.scaled(REPLICATES) for peer, cost in peers.items()}
    report(f"{REPLICATES} bootstraps, {work}", ours, costs, "25x the fastest peer")
    for peer in skipped:
        print(f"  {peer} is not installed: skipped")


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--rscript", default="Rscript", help="the Rscript of an R that has bnlearn")
    options = parser.parse_args()
    rows, width = (1000, 12) if options.quick else (10_000, 50)
    cases = [
        ("15 binary nodes x 850 rows, temporal blacklist", sampled(850, 3, 5, (2, 2)), 500),
        ("48 binary nodes x 850 rows, temporal blacklist", sampled(850, 8, 6, (2, 2)), 100),
        (f"{width} nodes of 3 to 8 states x {rows:,} rows", sampled(rows, 1, width, (3, 8)), 20),
    ]
    with threadpool_limits(1):
        for work, (frame, blacklist), few in cases:
            compare(work, frame, blacklist, 10 if options.quick else few, options.rscript)


if __name__ == "__main__":
    main()
