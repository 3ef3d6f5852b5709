import random
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from react_ui import Agent, ScriptedModel
from react_ui.errors import ModelError
from react_ui.events import Observed, Waiting
from react_ui.models.protocol import Chunk, Request
from react_ui.models.sharing.turns import TakingTurns

ASK = Request([{"role": "user", "content": "Hi"}], 9)


def shared():
    return TakingTurns(ScriptedModel(lambda prompt: "one two"))


def test_first_come_first_served_and_each_sees_their_place():
    model = shared()
    first, second, third = (model.generate(ASK) for _ in range(3))
    assert next(first).text == "one"
    assert [next(second), next(third), next(third)] == [Chunk(place=n) for n in (1, 2, 2)]
    list(first)
    assert next(third).place == 1
    assert next(second).text == "one"


def test_closing_frees_a_place_from_any_thread():
    model = shared()
    running, leaving, last = (model.generate(ASK) for _ in range(3))
    assert [next(each).place for each in (running, leaving, last)] == [0, 1, 2]
    leaving.close()
    assert next(last).place == 1
    with ThreadPoolExecutor(1) as other:
        other.submit(running.close).result()
    assert next(last).text == "one"


def test_a_failure_frees_the_model():
    model = TakingTurns(ScriptedModel([]))
    for _ in range(2):
        with pytest.raises(ModelError):
            next(model.generate(ASK))


def test_a_long_run_lets_others_in_between_its_steps():
    turns = ["Action: calculator\nAction Input: 1 + 1", "Final Answer: Hello", "Final Answer: 2"]
    agent = Agent(TakingTurns(ScriptedModel(turns)))
    long, short = agent.stream("1 + 1?"), agent.stream("Hi")
    next(event for event in long if event.run.steps and event.run.steps[0].draft)
    assert next(event for event in short if isinstance(event, Waiting) and event.place).place == 1
    next(event for event in long if isinstance(event, Observed))
    assert list(short)[-1].run.answer == "Hello"
    assert list(long)[-1].run.answer == "2"


def test_a_class_that_comes_and_goes_never_overlaps():
    inside = []

    class Exclusive(ScriptedModel):
        def generate(self, request):
            inside.append(request)
            try:
                for _ in range(3):
                    time.sleep(0.0002)
                    assert len(inside) == 1
                    yield Chunk("x")
            finally:
                inside.pop()

    model = TakingTurns(Exclusive([]))

    def visit(seed):
        chance = random.Random(seed)
        with closing(model.generate(ASK)) as chunks:
            return any(chance.random() < 0.15 for _ in chunks)

    with ThreadPoolExecutor(30) as pool:
        assert set(pool.map(visit, range(300))) == {True, False}
    assert next(model.generate(ASK)).text == "x"
