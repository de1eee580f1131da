#!/usr/bin/env python3
"""Race gpudse against Kernel Tuner, live on the first OpenCL device. Needs the Python packages
kernel-tuner, pyopencl and pyyaml.

Each tuner gets the same seconds, from the start of its process and with an empty compile cache.
At any moment it recommends the point with the best median of the times that it has measured.
Afterwards every point that was ever recommended is timed afresh, and the best of them is the best
known. A tuner finishes when it first recommends a point that is within 5% of that.
"""

import argparse
import csv
import json
import math
import os
import random
import sqlite3
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import closing, suppress
from pathlib import Path
from typing import NamedTuple

from spaces import HERE, SPACES, Kernel, Point, Timer

# Kernel Tuner's two best on samples of these spaces, replayed in its simulation mode.
STRATEGIES = ["hybrid_vndx", "bayes_opt"]
WITHIN = 1.05
POLL_SECONDS = 0.05
ROUNDS, LAUNCHES = 15, 7  # of fresh timing
CONTENDER = 1.5  # a point that is slower than the best by more is timed for one round


class Run(NamedTuple):
    seconds: float  # from the tuner's start to the run's end
    point: Point
    ms: float  # as the tuner measured it


def count_runs(study: Path) -> int:
    with suppress(sqlite3.Error), closing(sqlite3.connect(f"file:{study}?mode=ro", uri=True)) as db:
        return int(db.execute("SELECT count(*) FROM runs").fetchone()[0])
    return 0


def run_gpudse(kernel: Kernel, seed: int, options: argparse.Namespace, folder: Path) -> list[Run]:
    """A study dates its runs only to the second, so it is watched as they appear."""
    study, program = folder / "study.db", options.gpudse
    words = [program, "tune", study, kernel.path, f"--seed={seed}", f"--time={options.seconds}s"]
    start, moments = time.time(), list[float]()
    with subprocess.Popen(words, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE) as tuner:
        running = True
        while running:
            time.sleep(POLL_SECONDS)
            running = tuner.poll() is None
            moments += [time.time() - start] * (count_runs(study) - len(moments))
        if tuner.returncode:
            sys.exit(tuner.communicate()[1].decode())
    rows = csv.DictReader(
        subprocess.check_output([program, "export", study], text=True).splitlines()
    )
    return [
        Run(moment, tuple(int(row[name]) for name in kernel.levels), float(row["time"]))
        for moment, row in zip(moments, rows)
        if row["status"] == "ok"
    ]


def run_peer(kernel: Kernel, seed: int, options: argparse.Namespace, strategy: str) -> list[Run]:
    words = [kernel.name, strategy, str(seed), str(options.seconds)]
    start = time.time()
    output = subprocess.run(
        [sys.executable, HERE / "peer.py", *words], capture_output=True, text=True, check=False
    )
    if output.returncode:
        sys.exit(output.stderr)
    return [Run(at - start, tuple(point), ms) for at, point, ms in json.loads(output.stdout)]


def run_cold(tuner: str, kernel: Kernel, seed: int, options: argparse.Namespace) -> list[Run]:
    with tempfile.TemporaryDirectory() as folder:
        os.environ["POCL_CACHE_DIR"] = folder
        runs = (
            run_gpudse(kernel, seed, options, Path(folder))
            if tuner == "gpudse"
            else run_peer(kernel, seed, options, tuner)
        )
    del os.environ["POCL_CACHE_DIR"]
    return sorted(run for run in runs if run.seconds <= options.seconds)


def recommendations(runs: list[Run]) -> list[Run]:
    """The leader after each run."""
    times: dict[Point, list[float]] = {}
    leaders = []
    for run in runs:
        times.setdefault(run.point, []).append(run.ms)
        ms, point = min((statistics.median(each), point) for point, each in times.items())
        leaders.append(Run(run.seconds, point, ms))
    return leaders


def time_afresh(kernel: Kernel, points: set[Point]) -> dict[Point, float]:
    """The lower quartile over shuffled rounds, since other work only ever adds time."""
    timer = Timer(kernel)
    built = {point: timer.build(point) for point in points}
    rounds: dict[Point, list[float]] = {point: [] for point in points}
    order = sorted(points)
    for _ in range(ROUNDS):
        random.shuffle(order)
        for point in order:
            rounds[point].append(statistics.median(timer.launch(point, built[point], LAUNCHES)))
        best = min(min(times) for times in rounds.values())
        order = [p for p in order if len(rounds[p]) < 2 or min(rounds[p]) < CONTENDER * best]
    return {point: sorted(times)[len(times) // 4] for point, times in rounds.items()}


def finish(runs: list[Run], fresh: dict[Point, float]) -> float:
    good = WITHIN * min(fresh.values())
    return next((r.seconds for r in recommendations(runs) if fresh[r.point] <= good), math.inf)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kernels", nargs="+", choices=SPACES, default=list(SPACES))
    parser.add_argument("--strategies", nargs="*", default=STRATEGIES, help="of Kernel Tuner")
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--seconds", type=float, default=16)
    parser.add_argument("--gpudse", default=HERE.parents[1] / "gpudse")
    parser.add_argument("--log", type=Path, help="keep every run and fresh time in this JSON file")
    options = parser.parse_args()
    tuners, seeds = ["gpudse", *options.strategies], range(1, options.seeds + 1)

    races = {
        (name, tuner, seed): run_cold(tuner, Kernel(name), seed, options)
        for seed in seeds
        for name in options.kernels
        for tuner in tuners
    }
    print("kernel,tuner,median_seconds,finished,seconds,points_a_second,final_over_best,best_ms")
    timed = {}
    for name in options.kernels:
        leaders = [recommendations(runs) for key, runs in races.items() if key[0] == name]
        fresh = time_afresh(Kernel(name), {run.point for runs in leaders for run in runs})
        timed[name], best = list(fresh.items()), min(fresh.values())
        for tuner in tuners:
            own = [races[name, tuner, seed] for seed in seeds]
            seconds = [finish(runs, fresh) for runs in own]
            pace = statistics.mean(len({r.point for r in runs}) / runs[-1].seconds for runs in own)
            final = statistics.median(fresh[recommendations(runs)[-1].point] for runs in own)
            print(
                f"{name},{tuner},{statistics.median(seconds):.1f},"
                f"{sum(map(math.isfinite, seconds))}/{len(own)},"
                f"{' '.join(f'{s:.1f}' for s in seconds)},{pace:.1f},{final / best:.3f},{best:.4g}",
                flush=True,
            )
    if options.log:
        options.log.write_text(json.dumps({"races": list(races.items()), "fresh": timed}))


if __name__ == "__main__":
    main()
