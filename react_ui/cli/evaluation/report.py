"""Sums results up."""

import math
import statistics
from collections.abc import Sequence

from react_ui.cli.evaluation.results import MarkedAttempt


def interval(right: int, total: int) -> tuple[float, float]:
    """Wilson's 95% interval."""
    z = statistics.NormalDist().inv_cdf(0.975)
    spread = z * math.sqrt(right * (total - right) / total + z * z / 4)
    middle, scale = right + z * z / 2, total + z * z
    return max((middle - spread) / scale, 0.0), min((middle + spread) / scale, 1.0)


def report(results: Sequence[MarkedAttempt]) -> str:
    right, total = sum(result.right for result in results), len(results)
    low, high = interval(right, total)
    lines = [
        f"Accuracy: {right}/{total} = {right / total:.0%} (95% interval {low:.0%} to {high:.0%})"
    ]
    for calls in sorted({result.case.calls for result in results if result.case.calls is not None}):
        rights = [result.right for result in results if result.case.calls == calls]
        lines.append(
            f"  needing {calls} {'call' if calls == 1 else 'calls'}: {sum(rights)}/{len(rights)}"
        )
    lines += [
        f"Malformed steps: {sum(result.malformed for result in results)}",
        f"Tokens written: median {statistics.median(result.tokens for result in results):.0f}",
        f"Time: median {statistics.median(result.seconds for result in results):.1f} s",
    ]
    if denied := [tool for result in results for tool in result.denied]:
        flags = " ".join(f"--allow {tool}" for tool in sorted(set(denied)))
        lines.append(f"Denied actions: {len(denied)}. To let them change things, add {flags}.")
    return "\n".join(lines)
