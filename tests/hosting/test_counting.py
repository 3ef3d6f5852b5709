import pytest
from transformers import AutoTokenizer

from react_ui import Agent, ScriptedModel
from react_ui.models.server.counting import estimate_tokens
from react_ui.profiles import DEFAULT_MODEL

TEXTS = [
    "Three tickets at $12 and popcorn at $8 come to 44 dollars altogether.",
    "def twice(x):\n    return [2 * n for n in range(x)]\n",
    '{"id": "9f3a7c1e", "total": 1234567.89}',
    "Wie viel kosten drei Fahrkarten für die Straßenbahn?",
    "В библиотеке восемьдесят четыре книги, и на каждой полке помещается двенадцать.",
    "Πόσο κοστίζουν τρία εισιτήρια για το τραμ;",
    "كم ثمن ثلاث تذاكر للقطار إلى المدينة؟",
    "कुल चौरासी किताबें हैं और हर शेल्फ पर बारह आती हैं।",
    "一共有八十四本书，每个书架十二本。",
    "Good luck 🎉🎉🚀",
    Agent(ScriptedModel(["Hello."])).run("Hi").steps[0].prompt,
]


@pytest.fixture(scope="module")
def real():
    """Straight from the hub: a ServerModel would fall back to the estimate without one."""
    return AutoTokenizer.from_pretrained(DEFAULT_MODEL)


@pytest.mark.parametrize("text", TEXTS, ids=lambda text: text[:12])
def test_the_estimate_is_above_the_real_count_and_below_twice_it(real, text):
    count = len(real.encode(text, add_special_tokens=False))
    assert count <= estimate_tokens(text) < 2 * count
