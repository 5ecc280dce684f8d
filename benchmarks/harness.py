"""Measuring, and printing results in one form."""

import argparse
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

T = TypeVar("T")

SHARED = Path(__file__).parents[2] / "shared"

# A child's peak memory starts from its parent's, so commands are started by this small process and not by ours.
_METER = """import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True)
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 2**20)"""


@dataclass(frozen=True)
class Cost:
    seconds: float
    peak_gib: float | None = None

    def scaled(self, factor: float) -> "Cost":
        return Cost(self.seconds * factor, self.peak_gib)


def arguments(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--quick", action="store_true", help="a small size, to check that the benchmark runs")
    return parser


def timed(work: Callable[[], T], repeats: int = 1) -> tuple[Cost, T]:
    """The best wall time of a function, this whole process's peak memory meanwhile, and its result."""
    # Linux starts the peak again from the present size.
    Path("/proc/self/clear_refs").write_text("5")
    seconds = []
    for _ in range(repeats):
        start = time.perf_counter()
        result = work()
        seconds.append(time.perf_counter() - start)
    peak_kib = int(Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0])
    return Cost(min(seconds), peak_kib / 2**20), result


def timed_process(command: Sequence[str | Path], **options: Any) -> Cost:
    """The wall time and peak resident memory of a command, start-up included."""
    done = subprocess.run([sys.executable, "-c", _METER, *command], stdout=subprocess.PIPE, check=True, **options)
    return Cost(*map(float, done.stdout.split()))


def timed_commands(db: Path, *commands: Sequence[str | Path]) -> Cost:
    """The total time and the highest peak of ``sepsisdb`` commands, each a process of its own."""
    costs = [timed_process([sys.executable, "-m", "sepsisdb", name, "--db", db, *rest]) for name, *rest in commands]
    return total(costs)


def total(costs: Sequence[Cost]) -> Cost:
    return Cost(sum(cost.seconds for cost in costs), max(cost.peak_gib or 0 for cost in costs))


def report(work: str, ours: Cost, peers: dict[str, Cost], target: str = "") -> None:
    """Print our cost, then each peer's with how many times faster we are."""
    print(f"\n{work}" + (f" (target: {target})" if target else ""))
    for name, cost in {"sepsisdb": ours, **peers}.items():
        memory = f"{cost.peak_gib:7.2f} GiB" if cost.peak_gib else ""
        ratio = f"{cost.seconds / ours.seconds:10.2f}x" if name in peers else " " * 11
        print(f"  {name:<28}{cost.seconds:12.4f} s{ratio}{memory}", flush=True)
