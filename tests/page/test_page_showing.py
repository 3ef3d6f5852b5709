"""The practice shop, its missions, and a run as a room sees it."""

import pytest
from page_kit import act, say
from playwright.sync_api import expect

from react_ui.cli.command import main
from react_ui.config import Config
from react_ui.tour import lessons

REFUND = 'Thought: I pay it back.\nAction: refund(order_id="A-104", dollars=34)'
POLICY = "Thought: I need the rules.\nAction: read_policy()"
CHAIN = [
    act("Jonas Lindburg", tool="find_order"),
    act("Jonas Lindberg", tool="find_order"),
    act("A-102", tool="read_order"),
    act("PX-38", tool="track_parcel"),
    say("It will arrive on Saturday."),
]


def opened(visitor):
    return visitor.cards.evaluate_all("cards => cards.map(card => card.open)")


def mission(visitor, label):
    visitor.page.locator("[data-do=mission]:visible", has_text=label).click()


def highlighted(page):
    return page.evaluate("[...CSS.highlights.get('picked')].join()")


def test_a_mission_takes_one_click_and_its_path_opens_each_card(visit, served, model):
    visitor = visit(served.url, folding=True)
    visitor.page.get_by_label("Find order").uncheck()
    visitor.box.fill("A draft")
    model.play(*CHAIN)
    mission(visitor, "A misspelt name")
    expect(visitor.answers).to_have_text("It will arrive on Saturday.")
    expect(visitor.box).to_have_value("A draft")
    stops = visitor.trace.locator(".path li")
    expect(stops).to_have_text(
        ["Question", "Find order", "Find order", "Read order", "Track parcel", "Answer"]
    )
    expect(visitor.trace.locator(".path .failed")).to_have_count(1)
    assert opened(visitor) == [False, False, False, False, True]
    expect(visitor.titles.nth(2)).to_contain_text(
        "A-102 → Jonas Lindberg, Oak shelf, dollars paid 140"
    )

    visitor.press("Step 4: Track parcel")
    visitor.cards.nth(3).get_by_role("button", name="PX-38").click()
    assert opened(visitor) == [False, False, True, True, True]
    assert highlighted(visitor.page) == "PX-38"
    expect(visitor.cards.nth(2).get_by_role("columnheader").last).to_have_text("parcel id")
    visitor.press("Step 2: Find order")
    name = visitor.cards.nth(1).get_by_role("button", name="Jonas Lindberg")
    expect(name).to_have_attribute("title", "From the result of step 1")


def test_an_invented_id_stands_out_and_the_live_step_is_lit(visit, served, model):
    visitor = visit(served.url, folding=True)
    turns = [act("A-999", tool="read_order"), act("A-999", tool="track_parcel"), say("No. " * 30)]
    model.play(*turns, seconds_per_token=0.02)
    visitor.send("Where is my order?")
    expect(visitor.trace.locator("[aria-current=step]")).to_have_attribute(
        "aria-label", "Step 3: …"
    )
    assert opened(visitor) == [False, True, True]
    visitor.idle()
    expect(visitor.trace.locator("[aria-current]")).to_have_count(0)
    # The first error only repeats the id, so it is no origin for the second call.
    expect(visitor.trace.locator(".input .unsourced")).to_have_count(2)


@pytest.mark.parametrize(("width", "height"), [(1366, 768), (1920, 1080)])
def test_present_fits_five_steps_in_large_type(visit, served, model, width, height):
    visitor = visit(served.url, folding=True, width=width, height=height)
    visitor.page.get_by_label("Present").check()
    visitor.reload()
    model.play(*CHAIN[:4], POLICY, CHAIN[4])
    mission(visitor, "A misspelt name")
    expect(visitor.answers).to_be_visible()
    expect(visitor.page.locator("#sliders")).to_be_hidden()
    assert visitor.trace.evaluate("trace => trace.scrollHeight - trace.clientHeight") == 0
    assert visitor.page.evaluate("document.documentElement.scrollHeight") <= height
    size = visitor.titles.first.evaluate("title => parseFloat(getComputedStyle(title).fontSize)")
    assert size >= height / 35


def test_a_refund_shows_in_this_chats_copy_of_the_shop_and_no_other(visit, served, model):
    visitor, other = visit(served.url), visit(served.url)
    model.play(REFUND, say("Done."))
    mission(visitor, "Give a refund")
    visitor.press("Allow")
    expect(visitor.answers).to_have_text("Done.")
    for each, refunded in ((visitor, "34"), (other, "0")):
        each.press("Shop data")
        expect(each.dialog.locator("tr", has_text="A-104").locator("td").last).to_have_text(
            refunded
        )
        expect(each.dialog).to_contain_text("15% of what was paid")


def test_a_file_brings_its_own_suggestions_and_one_click_overrules_a_row(visitor, model):
    visitor.attach("marks.csv", b"name,mark\nAnn,10\nBob,20\nCy,30\nDi,60\n")
    expect(visitor.chat.locator("s")).to_have_text(["Di", "60"])
    expect(visitor.page.get_by_label("Find order")).not_to_be_checked()
    expect(visitor.button("Find a parcel")).to_be_hidden()
    visitor.press("Count it: row 5")
    expect(visitor.chat).to_contain_text("has 4 rows")
    visitor.press("Total")
    expect(visitor.box).to_have_value("What is the total of mark?")
    query = act(
        "\n```sql\nSELECT name, sum(mark) AS n FROM marks GROUP BY 1\n```", tool="query_table"
    )
    model.play(query, say("Di has 60."))
    visitor.press("Send")
    expect(visitor.cards.first.locator("tr", has_text="Di")).to_have_text("Di60")
    visitor.answers.get_by_role("button", name="60").click()
    expect(visitor.trace.locator("td .picked")).to_have_text("60")


def test_an_operators_own_tools_take_the_shops_place(start, visit, model, tmp_path):
    (tools := tmp_path / "tools.py").write_text("def refund(order: str) -> str: ...")
    visitor = visit(start(Config(tools=(str(tools),)), model=model).url)
    expect(visitor.button("Square root")).to_be_visible()
    expect(visitor.page.locator("[data-do=mission], [data-do=shop]")).to_have_count(0)


def test_on_a_phone_the_tours_controls_are_on_the_screen(visit, served):
    visitor = visit(served.url, width=390, height=844)
    visitor.press("Guided tour")
    expect(visitor.button("Pause")).to_be_in_viewport(ratio=1)
    expect(visitor.button("Next lesson")).to_be_in_viewport(ratio=1)
    assert visitor.page.evaluate("document.documentElement.scrollWidth") <= 390


def test_the_tour_works_as_one_offline_file(visit, tmp_path):
    file = tmp_path / "tour.html"
    assert main(["export-tour", str(file)]) == 0
    visitor = visit(file.as_uri(), ready=False)
    for number, lesson in enumerate(lessons(), 1):
        visitor.press(f"{number}. {lesson.title}")
        expect(visitor.page.locator(".teaching")).to_have_text(lesson.teaching)
        expect(visitor.answers).to_be_visible()
    visitor.press("2. A mistake")
    visitor.press("Step 2: Find order")
    visitor.cards.nth(1).get_by_role("button", name="Jonas Lindberg").click()
    assert highlighted(visitor.page) == "Jonas Lindberg"
    visitor.press("Play")
    expect(visitor.cards.filter(visible=True)).to_have_count(1)
