"""Time a sum taken in chunks, for each point that gpudse sends."""

import json
import sys
import time

data = list(range(1 << 20))  # slow set-up happens once, not for each point
expected = sum(data)

for line in sys.stdin:
    chunk: int = json.loads(line)["chunk"]
    start = time.perf_counter()
    total = sum(sum(data[i : i + chunk]) for i in range(0, len(data), chunk))
    seconds = time.perf_counter() - start
    status = "ok" if total == expected else "wrong_result"
    print(json.dumps({"status": status, "time": seconds}), flush=True)
