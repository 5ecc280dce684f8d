"""TAN posteriors with a fifth of the values missing, against bnlearn, pyAgrum and pgmpy, each on one thread.

The peers answer the first rows only, and their times are scaled to all. bnlearn samples its answers, since its
exact method needs gRain. Fitting and imports are left out for all. A peer that is not installed is skipped.
"""

import tempfile
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pandas as pd
from pgmpy.inference import VariableElimination
from threadpoolctl import threadpool_limits

from benchmarks.harness import Cost, arguments, report, timed, timed_process
from benchmarks.structure import has_bnlearn
from sepsisdb.estimators import TanClassifier

ROWS = 20_000
MISSING = 0.2

# Rows that lack the same features are answered in one call.
BNLEARN = """
library(bnlearn)
setwd(commandArgs(trailingOnly = TRUE))
train <- read.csv("train.csv", colClasses = "factor")
test <- read.csv("test.csv", colClasses = "factor", na.strings = "")
for (name in names(test)) test[[name]] <- factor(test[[name]], levels(train[[name]]))
fitted <- bn.fit(tree.bayes(train, "y", root = "x0"), train, method = "bayes", iss = 1)
class(fitted) <- c("bn.fit", "bn.fit.dnet")
risk <- rep(fitted$y$prob[2], nrow(test))
cat(system.time(for (rows in split(seq_len(nrow(test)), do.call(paste, as.data.frame(is.na(test))))) {
    known <- test[rows, !is.na(test[rows[1], ]), drop = FALSE]
    if (ncol(known)) risk[rows] <- attr(predict(fitted, "y", known, method = "bayes-lw", prob = TRUE), "prob")[2, ]
})[["elapsed"]], file = "seconds.txt")
writeLines(format(risk), "risk.txt")
"""

Answer = tuple[Cost, np.ndarray]


def sampled(features: int, seed: int) -> tuple[pd.DataFrame, pd.Series]:
    """Rows from a random TAN whose features have three states."""
    tables, random = np.random.default_rng(0), np.random.default_rng(seed)
    y = random.integers(2, size=ROWS)
    columns = [random.integers(3, size=ROWS)]
    for number in range(1, features):
        bounds = tables.dirichlet([2, 2, 2], (2, 3))[y, columns[tables.integers(number)]].cumsum(axis=1)
        columns.append((random.random((ROWS, 1)) > bounds[:, :-1]).sum(axis=1))
    states = np.array(["a", "b", "c"])
    frame = pd.DataFrame({f"x{number}": states[codes] for number, codes in enumerate(columns)})
    return frame, pd.Series(states[y], name="y")


def evidence_of(X: pd.DataFrame) -> list[dict]:
    return [row.dropna().to_dict() for _, row in X.iterrows()]


def with_bnlearn(train: pd.DataFrame, X: pd.DataFrame, rscript: str) -> Answer:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        train.to_csv(folder / "train.csv", index=False)
        X.to_csv(folder / "test.csv", index=False)
        (folder / "run.R").write_text(BNLEARN)
        process = timed_process([rscript, folder / "run.R", folder])
        return Cost(float((folder / "seconds.txt").read_text()), process.peak_gib), np.loadtxt(folder / "risk.txt")


def with_pyagrum(model: TanClassifier, X: pd.DataFrame) -> Answer:
    import pyagrum

    ours, theirs = model.network(), pyagrum.BayesNet()
    for node, states in ours.states.items():
        theirs.add(pyagrum.LabelizedVariable(node, node, states))
    for node, parents in ours.parents.items():
        # pyAgrum's first parent is the innermost axis.
        theirs.addArcs([(parent, node) for parent in reversed(parents)])
        theirs.cpt(node).fillWith(ours.cpts[node].ravel().tolist())
    engine = pyagrum.LazyPropagation(theirs)
    engine.setNumberOfThreads(1)
    engine.addTarget("y")

    def risk(evidence: dict) -> float:
        engine.setEvidence(evidence)
        return engine.posterior("y")[1]

    rows = evidence_of(X)
    return timed(lambda: np.array([risk(evidence) for evidence in rows]))


def with_pgmpy(model: TanClassifier, X: pd.DataFrame) -> Answer:
    engine, rows = VariableElimination(model.to_pgmpy()), evidence_of(X)
    return timed(lambda: np.array([engine.query(["y"], evidence, show_progress=False).values[1] for evidence in rows]))


def compare(features: int, few: int, rscript: str) -> None:
    train, y = sampled(features, seed=1)
    model = TanClassifier().fit(train, y)
    X = sampled(features, seed=2)[0].mask(np.random.default_rng(3).random((ROWS, features)) < MISSING)

    ours, posteriors = timed(lambda: model.predict_proba(X), repeats=3)
    peers = {"pgmpy": with_pgmpy(model, X[:few])}
    if find_spec("pyagrum"):
        peers["pyAgrum"] = with_pyagrum(model, X[:few])
    if has_bnlearn(rscript):
        peers["bnlearn"] = with_bnlearn(train.assign(y=y), X[:few], rscript)
    for peer, (_, risks) in peers.items():
        errors = np.abs(risks - posteriors[:few, 1])
        assert errors.mean() < 0.05 if peer == "bnlearn" else errors.max() < 1e-9, peer
    costs = {f"{peer} ({few}, scaled)": cost.scaled(ROWS / few) for peer, (cost, _) in peers.items()}
    report(f"TAN posteriors, {ROWS:,} rows x {features} features", ours, costs, "50x the fastest peer")
    for peer in sorted({"bnlearn", "pyAgrum"} - set(peers)):
        print(f"  {peer} is not installed: skipped")


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--rscript", default="Rscript", help="the Rscript of an R that has bnlearn")
    options = parser.parse_args()
    with threadpool_limits(1):
        for features in (5, 15):
            compare(features, 200 if options.quick else 4000, options.rscript)


if __name__ == "__main__":
    main()
