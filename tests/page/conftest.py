import shutil

import pytest
from page_kit import Script, Visitor
from playwright.sync_api import expect, sync_playwright

from react_ui.config import Config
from react_ui.ui import serve

expect.set_options(timeout=20_000)


@pytest.fixture(scope="module")
def browser():
    """For one module at a time, as Playwright holds this thread's event loop while it runs."""
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        yield browser
        browser.close()


@pytest.fixture(scope="module")
def _shared():
    model = Script()
    served = serve(Config(), model=model, block=False)
    yield model, served
    served.close()


@pytest.fixture
def model(_shared):
    _shared[0].play()
    return _shared[0]


@pytest.fixture
def served(_shared):
    return _shared[1]


@pytest.fixture
def start():
    """Starts a page of the test's own."""
    started = []

    def start(config=None, **options):
        started.append(serve(config or Config(), block=False, **options))
        return started[-1]

    yield start
    for each in started:
        each.close()


@pytest.fixture
def visit(browser):
    """Opens a page as a new visitor. No visit may raise in a script or ask another host.

    Most tests read inside the cards, so those are kept open unless `folding`.
    """
    contexts, faults = [], []

    def visit(url, ready=True, folding=False, width=1366, height=768, **options):
        context = browser.new_context(viewport={"width": width, "height": height}, **options)
        contexts.append(context)
        page = context.new_page()
        page.on("pageerror", lambda error: faults.append(error))
        own = (url, "data:", "blob:")
        page.on("request", lambda asked: asked.url.startswith(own) or faults.append(asked.url))
        page.goto(url)
        visitor = Visitor(page).ready() if ready else Visitor(page)
        return visitor.keep_steps_open() if ready and not folding else visitor

    yield visit
    for context in contexts:
        context.close()
    assert not faults


@pytest.fixture
def visitor(visit, served, model):
    return visit(served.url)
