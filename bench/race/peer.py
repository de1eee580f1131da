"""peer.py KERNEL STRATEGY SEED SECONDS: tune with Kernel Tuner, and print its runs as JSON.

It keeps its defaults, and does not check the kernel's output, which gpudse does."""

import json
import random
import sys
from datetime import datetime

import kernel_tuner
import numpy as np
from spaces import Kernel


def main(name: str, strategy: str, seed: int, seconds: float) -> None:
    kernel = Kernel(name)
    random.seed(seed)
    np.random.seed(seed)
    results, _ = kernel_tuner.tune_kernel(
        kernel.section["kernel"],
        kernel.source,
        lambda values: tuple(kernel.sizes("global", values)),
        kernel.arguments(),
        kernel.levels,
        lang="OpenCL",
        strategy=strategy,
        strategy_options={"time_limit": seconds, "max_fevals": len(list(kernel.points()))},
        quiet=True,
        seed=seed,
    )
    runs = [
        (
            datetime.fromisoformat(result["timestamp"]).timestamp(),
            [int(result[parameter]) for parameter in kernel.levels],
            result["time"],
        )
        for result in results
        if result and isinstance(result.get("time"), float)
    ]
    json.dump(runs, sys.stdout)


if __name__ == "__main__":
    main(sys.argv[1], sys.argv[2], int(sys.argv[3]), float(sys.argv[4]))
