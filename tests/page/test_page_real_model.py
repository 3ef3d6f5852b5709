import re

from playwright.sync_api import expect

from react_ui.config import Config


def test_a_real_model_answers_in_the_page(start, visit):
    served = start(Config(model="HuggingFaceTB/SmolLM2-135M-Instruct"))
    visitor = visit(served.url)
    visitor.set("Max iterations", 2)
    visitor.send("What is 12 * 12?")
    expect(visitor.button("Send")).to_be_enabled(timeout=300_000)
    expect(visitor.page.locator("#model")).to_contain_text("SmolLM2-135M-Instruct")
    [run] = served.page.conversations.get(visitor.stored["key"], None).history()
    assert run.steps[-1].status == "answered" and run.answer in run.steps[-1].text
    expect(visitor.answers).to_contain_text(re.search(r"\w+", run.answer)[0])
    likeliest = f"{max(run.steps[0].odds.values()):.0%}"
    expect(visitor.cards.first.locator(".odds .choice").first).to_contain_text(likeliest)
    visitor.press("What the model saw")
    expect(visitor.dialog).to_contain_text("<|im_start|>")
