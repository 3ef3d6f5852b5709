"""A small model may miscopy a result into its answer. Once in a run, it is asked to look again."""

import re
from decimal import ROUND_CEILING, ROUND_FLOOR, Decimal
from itertools import product

from react_ui.run import Run
from react_ui.tools.maths.numerals import find_numbers, rounding_to
from react_ui.tools.maths.sums import NUMBER

_RESULT = re.compile(rf"\A(-?{NUMBER})\Z| = (-?{NUMBER})%?$", re.MULTILINE)


def contradicted_result(run: Run, answer: str) -> Decimal | None:
    """The last result, if it is a number that `answer` lacks while it has one from nowhere."""
    *earlier, step = run.steps
    if not earlier or step.must_answer or any(each.status == "doubted" for each in earlier):
        return None
    results = _RESULT.findall((earlier[-1].observation or "").strip())
    if earlier[-1].status != "done" or not results:
        return None
    result = Decimal("".join(results[-1]).replace(",", ""))
    given = [number.readings for number in find_numbers(answer, prose=True)]
    size = result.copy_abs()  # "5 fewer" may stand for -5
    wholes = [size.to_integral_value(way) for way in (ROUND_FLOOR, ROUND_CEILING)]  # 3.2 buses
    spans = (rounding_to(reading.copy_abs()) for readings in given for reading in readings)
    if any(low <= each <= high for (low, high), each in product(spans, [size, *wholes])):
        return None
    # Working may go on past its last sum, as algebra does, but its closing line can be a miscopy.
    working = [each.thought.rpartition("\n")[0] for each in earlier]
    sources = "\n".join([run.question, *working, *(each.observation or "" for each in earlier)])
    known = {reading for number in find_numbers(sources) for reading in number.readings}
    return result if any(known.isdisjoint(readings) for readings in given) else None


def first_answer_kept(run: Run) -> Run | None:
    """For when the model fails during its second look: the answer that it gave is not lost."""
    finished = run.but(steps=tuple(step for step in run.steps if step.status != "writing"))
    if not finished.steps or (step := finished.steps[-1]).status != "doubted":
        return None
    kept = finished.with_last(status="answered", observation=None)
    return kept.but(outcome="answered", answer=step.answer)
