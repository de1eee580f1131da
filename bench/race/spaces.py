"""The kernels of the race, read from their gpudse spaces, and a timer that is neither tuner's."""

import itertools
import math
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pyopencl as cl
import yaml

HERE = Path(__file__).resolve().parent
SPACES = {
    "matmul": HERE.parents[1] / "data/matmul/space.yaml",
    "convolution": HERE / "convolution.yaml",
    "nbody": HERE / "nbody.yaml",
}

Point = tuple[int, ...]


class Kernel:
    """A space with one problem, whole-number levels and arguments that are declared as in C."""

    def __init__(self, name: str) -> None:
        self.name, self.path = name, SPACES[name]
        space = yaml.safe_load(self.path.read_text())
        self.problem = {key: sizes[0] for key, sizes in space["problem"].items()}
        self.levels: dict[str, list[int]] = space["parameters"]
        self.section = space["opencl"]
        self.source = (self.path.parent / self.section["source"]).read_text()

    def points(self) -> Iterator[Point]:
        return itertools.product(*self.levels.values())

    def evaluate(self, expression: str, values: dict[str, int]) -> int:
        return int(eval(expression, {}, self.problem | values))

    def sizes(self, key: str, values: dict[str, int]) -> list[int]:
        return [self.evaluate(expression, values) for expression in self.section[key]]

    def arguments(self) -> list[Any]:
        random = np.random.default_rng(0)
        declared = re.findall(r"\w+ (\w+)(?:\[(.*?)\])?", self.section["arguments"])
        return [
            random.random(self.evaluate(count, {}), np.float32)
            if count
            else np.int32(self.problem[name])
            for name, count in declared
        ]


class Timer:
    """Times points of one kernel by profiling events."""

    def __init__(self, kernel: Kernel) -> None:
        self.kernel = kernel
        self.context = cl.Context(cl.get_platforms()[0].get_devices()[:1])
        profiling = cl.command_queue_properties.PROFILING_ENABLE
        self.queue = cl.CommandQueue(self.context, properties=profiling)
        self.arguments = [
            cl.Buffer(self.context, cl.mem_flags.COPY_HOST_PTR, hostbuf=argument)
            if isinstance(argument, np.ndarray)
            else argument
            for argument in kernel.arguments()
        ]

    def build(self, point: Point) -> cl.Kernel:
        macros = "".join(f"#define {n} {v}\n" for n, v in zip(self.kernel.levels, point))
        program = cl.Program(self.context, macros + self.kernel.source).build()
        built = cl.Kernel(program, self.kernel.section["kernel"])
        built.set_args(*self.arguments)
        return built

    def launch(self, point: Point, built: cl.Kernel, count: int) -> list[float]:
        """The milliseconds of COUNT launches."""
        values = dict(zip(self.kernel.levels, point))
        block = self.kernel.sizes("block", values)
        whole = [math.ceil(g / b) * b for g, b in zip(self.kernel.sizes("global", values), block)]
        events = [
            cl.enqueue_nd_range_kernel(self.queue, built, tuple(whole), tuple(block))
            for _ in range(count)
        ]
        self.queue.finish()
        return [(event.profile.end - event.profile.start) * 1e-6 for event in events]
