from playwright.sync_api import expect

from react_ui.config import Config


def test_a_real_model_answers_in_the_page(start, visit):
    visitor = visit(start(Config(model="HuggingFaceTB/SmolLM2-135M-Instruct")).url)
    visitor.set("Max iterations", 2)
    visitor.send("What is 12 * 12?")
    expect(visitor.button("Send")).to_be_enabled(timeout=300_000)
    expect(visitor.page.locator("#model")).to_contain_text("SmolLM2-135M-Instruct")
    expect(visitor.answers).not_to_be_empty()
    expect(visitor.cards.first.locator(".odds")).to_contain_text("Answer now")
    visitor.press("What the model saw")
    expect(visitor.dialog).to_contain_text("<|im_start|>")
