#!/usr/bin/env python3
"""What Kernel Tuner and Optuna reach on recordings, to set beside bench/search and bench/pareto.

Needs `pip install kernel_tuner optuna`, and torch for optuna_gp. Every method has its default
options. A recording is a CSV, gzipped or not, whose last columns are minimised, and empty where the
point fails. Only distinct points count as runs.
"""

import argparse
import contextlib
import csv
import gzip
import io
import json
import math
import random
import statistics
import tempfile
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

Level = float | str
Point = tuple[Level, ...]
MARKS = (25, 50, 100, 200)


def level(text: str) -> Level:
    for kind in (int, float):
        with contextlib.suppress(ValueError):
            return float(text) if kind is float else int(text)
    return text


def front(points: Iterable[list[float]]) -> list[list[float]]:
    kept: list[list[float]] = []
    for point in sorted(points):
        if not kept or point[1] < kept[-1][1]:
            kept.append(point)
    return kept


class Recording:
    def __init__(self, path: Path, objectives: int) -> None:
        with gzip.open(path, "rt") if path.suffix == ".gz" else open(path) as file:
            header, *rows = csv.reader(file)
        self.objectives = objectives
        self.names = header[:-objectives]
        self.results = {
            tuple(map(level, row[:-objectives])): [float(v) for v in row[-objectives:] if v]
            for row in rows
        }
        self.levels = [sorted(set(column)) for column in zip(*self.results)]
        self.truth = front(self.logs(self.results)) if objectives == 2 else []
        self.best = self.merit(self.results)

    def logs(self, points: Iterable[Point]) -> list[list[float]]:
        return [list(map(math.log, self.results[p])) for p in points if self.results[p]]

    def merit(self, points: Iterable[Point]) -> float:
        """The best speed, or the hypervolume up to a corner a tenth beyond the true front."""
        if not self.truth:
            return max((math.exp(-log) for (log,) in self.logs(points)), default=0)
        right, top = (max(v) + 0.1 * (max(v) - min(v)) for v in zip(*self.truth))
        volume = 0.0
        for x, y in front(self.logs(points)):
            volume += max(right - x, 0) * max(top - y, 0)
            top = min(top, y)
        return volume


def kernel_tuner_path(recording: Recording, strategy: str, runs: int, seed: int) -> list[Point]:
    """The points that a strategy measures in Kernel Tuner's simulation mode."""
    import kernel_tuner
    import numpy

    names = recording.names
    parameters = dict(zip(names, recording.levels))
    costs = {"compile_time": 0, "verification_time": 0, "benchmark_time": 0, "strategy_time": 0}
    cache = {
        ",".join(map(str, point)): {
            **dict(zip(names, point)),
            **costs,
            "framework_time": 0,
            "time": result[0] if result else "RuntimeFailedConfig",
        }
        for point, result in recording.results.items()
    }
    header: dict[str, Any] = {"device_name": "table", "kernel_name": "k", "problem_size": 1}
    header["objective"] = "time"

    def listed(*point: Any) -> bool:
        at = tuple(point[0][name] for name in names) if isinstance(point[0], dict) else point
        return at in recording.results

    random.seed(seed)
    numpy.random.seed(seed)
    with tempfile.TemporaryDirectory() as folder, contextlib.redirect_stdout(io.StringIO()):
        path = Path(folder, "cache.json")
        whole = {**header, "tune_params_keys": names, "tune_params": parameters, "cache": cache}
        path.write_text(json.dumps(whole))
        results, _ = kernel_tuner.tune_kernel(
            "k",
            "void k(int n) {}",
            1,
            [numpy.int32(1)],
            parameters,
            restrictions=listed,
            lang="C",
            cache=str(path),
            simulation_mode=True,
            quiet=True,
            strategy=strategy,
            strategy_options={"max_fevals": runs},
        )
    return list(dict.fromkeys(tuple(result[name] for name in names) for result in results))


def optuna_path(recording: Recording, sampler: str, runs: int, seed: int) -> list[Point]:
    """A proposal that is not valid, or not new, moves at no cost to the nearest point that is."""
    import optuna

    optuna.logging.set_verbosity(optuna.logging.ERROR)
    samplers: dict[str, Callable[[], Any]] = {
        "tpe": lambda: optuna.samplers.TPESampler(seed=seed),
        "gp": lambda: optuna.samplers.GPSampler(seed=seed),
        "nsga2": lambda: optuna.samplers.NSGAIISampler(population_size=16, seed=seed),
    }
    study = optuna.create_study(
        directions=["minimize"] * recording.objectives, sampler=samplers[sampler]()
    )
    text = [isinstance(levels[0], str) for levels in recording.levels]
    ranges: dict[str, Any] = {
        name: optuna.distributions.CategoricalDistribution(range(len(levels)))
        if is_text
        else optuna.distributions.IntDistribution(0, len(levels) - 1)
        for name, levels, is_text in zip(recording.names, recording.levels, text)
    }
    left = {p: [ls.index(v) for ls, v in zip(recording.levels, p)] for p in recording.results}
    worst = [max(column) for column in zip(*recording.logs(recording.results))]
    path: list[Point] = []
    while left and len(path) < runs:
        trial = study.ask(ranges)
        asked = [trial.params[name] for name in recording.names]
        point = min(
            left,
            key=lambda p: math.fsum(
                float(a != b) if is_text else abs(a - b) / len(levels)
                for a, b, levels, is_text in zip(asked, left[p], recording.levels, text)
            ),
        )
        del left[point]
        path.append(point)
        study.tell(trial, (recording.logs([point]) or [worst])[0])
    return path


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("recordings", nargs="+", type=Path)
    parser.add_argument("--objectives", type=int, choices=(1, 2), default=1)
    parser.add_argument("--seeds", type=int, default=20)
    parser.add_argument("--runs", type=int, choices=MARKS, default=MARKS[-1])
    parser.add_argument("--methods", help="Kernel Tuner's strategies, optuna_tpe, _gp or _nsga2")
    arguments = parser.parse_args()
    usual = (
        "optuna_tpe,optuna_gp,optuna_nsga2"
        if arguments.objectives == 2
        else "hybrid_vndx,adaptive_tabu_greywolf,genetic_algorithm,pso,simulated_annealing,"
        "optuna_tpe,optuna_gp"
    )
    marks = [mark for mark in MARKS if mark <= arguments.runs]
    print(f"{'runs':52}", *(f"{mark:6}" for mark in marks))
    recordings = {p.name: Recording(p, arguments.objectives) for p in arguments.recordings}
    for method in (arguments.methods or usual).split(","):
        search = optuna_path if method.startswith("optuna_") else kernel_tuner_path
        table = {}
        for name, recording in recordings.items():
            paths = [
                search(recording, method.removeprefix("optuna_"), arguments.runs, seed)
                for seed in range(arguments.seeds)
            ]
            table[name.split(".")[0]] = [
                statistics.fmean(recording.merit(path[:mark]) for path in paths) / recording.best
                for mark in marks
            ]
        table["mean"] = [statistics.fmean(column) for column in zip(*table.values())]
        for name, shares in table.items():
            print(f"{method:24}{name:28}", *(f"{share:6.3f}" for share in shares), flush=True)


if __name__ == "__main__":
    main()
