"""Each method's training steps, beside the loop as it is usually written."""

from collections import deque
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import islice

from shiftproof.benchmarks.case import Case
from shiftproof.training import benchmark
from shiftproof.training.devices import claim_device
from shiftproof.training.process import own_process
from shiftproof.training.registry import built_in
from shiftproof.training.tensors import Tensors


def advance(loop: Iterator[int], steps: int) -> None:
    deque(islice(loop, steps), maxlen=0)


def cases() -> Iterator[Case]:
    """On one core. Both loops share this process, so both gain from its tuning."""
    own_process()
    with claim_device("cpu") as device:
        data = Tensors(benchmark.noise_images(*benchmark.SIZE, 1), device)
    plans = [replace(benchmark.PLAN, method=method, width=16) for method in built_in()]
    for plan in [*plans, benchmark.PLAN, replace(benchmark.PLAN, width=96)]:
        loops = benchmark.fast_loop(data, plan), benchmark.usual_loop(data, plan)
        for loop in loops:
            advance(loop, 1)
        ours, peer = (partial(advance, loop, 4) for loop in loops)
        size = f"4 steps, width {plan.width}"
        yield Case(f"train {plan.method}", "python", size, ours, "usual loop", peer)
