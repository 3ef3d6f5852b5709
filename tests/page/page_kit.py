"""What the page's tests share: model turns, and a visitor in a real browser."""

import json
import math
import secrets
import time

import httpx
from playwright.sync_api import expect

from react_ui import ScriptedModel
from react_ui.prompt import words


def act(expression, thought="I work it out.", tool="calculator"):
    return f"Thought: {thought}\nAction: {tool}\nAction Input: {expression}"


def python(code):
    return act(f"\n```python\n{code}\n```", tool="code_interpreter")


def say(answer):
    return f"Thought: I have it.\nFinal Answer: {answer}"


TICKETS = "I buy 3 tickets at $12 each and popcorn for $8. What do I pay?"
TICKET_TURNS = [
    act("3 * 12", "First the tickets."),
    act("36 + 8", "Now I add the popcorn."),
    say("You pay $44."),
]
LONG_THOUGHT = "I think on and on. " * 60


class Script(ScriptedModel):
    """A scripted model whose turns and speed a test can change while the page is up."""

    def __init__(self):
        super().__init__(self._next_turn)
        self.play()

    def play(self, *turns, seconds_per_token=0.0):
        self.turns = list(turns)
        self.prompts.clear()
        self.requests = []
        self.tokens = self.writing = 0
        self._seconds_per_token = seconds_per_token

    def hurry(self):
        """Once a test has seen what it needed the slow pace for."""
        self._seconds_per_token = 0.0

    def _next_turn(self, prompt):
        if words.SUMMARISE in prompt:
            return "Some sums were done."
        turn = self.turns.pop(0) if self.turns else None
        return turn(prompt) if callable(turn) else turn

    def generate(self, request):
        self.requests.append(request)
        self.writing += 1
        try:
            for chunk in super().generate(request):
                self.tokens += 1
                yield chunk
        finally:
            self.writing -= 1


def forget(served):
    """What a restart does to the server's conversations."""
    served.page.conversations.end_expired(math.inf)


def until(condition, seconds=10):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.02)


class Tab:
    """Speaks to the server as the page's script does, but with none of its checks."""

    def __init__(self, served):
        self.http = httpx.Client(base_url=f"{served.url}gradio_api", timeout=30)
        config = httpx.get(f"{served.url}config").json()
        self.work = next(each for each in config["dependencies"] if each["api_name"] == "work")
        values = {each["id"]: each["props"].get("value") for each in config["components"]}
        self.settings = [values[id] for id in self.work["inputs"]]
        self.key = self.request("open", key="", records=[])["key"]

    def request(self, name, **data):
        body = {"component_id": self.work["outputs"][0], "fn_name": "call", "session_hash": "tab"}
        reply = self.http.post("/component_server/", json=body | {"data": {"do": name, **data}})
        return reply.json()

    def start(self, **command):
        session = secrets.token_hex()
        ask = {} if "do" in command else {"do": "ask", "question": "Hi"}
        command = {"key": self.key, **ask, **command}
        body = {"fn_index": self.work["id"], "session_hash": session, "data": self.settings}
        sent = json.dumps(
            body | {"event_data": command}
        )  # escapes half a character, as browsers do
        self.http.post("/queue/join", content=sent, headers={"Content-Type": "application/json"})
        return session

    def last_reply(self, **command):
        lines = self.http.get("/queue/data", params={"session_hash": self.start(**command)}).text
        completed = json.loads(lines.strip().split("\n\n")[-2].removeprefix("data: "))
        return json.loads(completed["output"]["data"][0])


class Visitor:
    def __init__(self, page):
        self.page = page
        self.box = page.locator("#question textarea")
        self.chat = page.locator("#chat")
        self.welcome = page.locator("#welcome")
        self.trace = page.locator("#trace")
        self.cards = page.locator("#trace details.card")
        self.titles = self.cards.locator("summary .title")
        self.answers = page.locator("#chat .bubble.answered")
        self.notice = page.locator("#notice")
        self.dialog = page.get_by_role("dialog")

    def keep_steps_open(self):
        self.page.check("#keep-open")
        return self

    def ready(self):
        self.page.wait_for_selector("#react-ui[data-ready]")
        return self

    def reload(self):
        self.page.reload()
        self.ready()

    def button(self, name):
        return self.page.get_by_role("button", name=name, exact=True)

    def press(self, name):
        self.button(name).first.click()

    def send(self, question):
        self.box.fill(question)
        self.box.press("Enter")
        expect(self.box).to_have_value("")

    def idle(self):
        expect(self.button("Send")).to_be_enabled()

    def ask(self, question):
        self.send(question)
        self.idle()

    def set(self, label, value):
        self.page.get_by_label(f"number input for {label}").fill(str(value))

    def more(self):
        self.page.locator("#more > button").click()

    def attach(self, name, content, input="#files"):
        file = {"name": name, "mimeType": "application/octet-stream", "buffer": content}
        self.page.locator(input).set_input_files(file)

    def double_click(self, name):
        """Slowly enough for the page to change in between, as a person does."""
        self.button(name).first.hover()
        for count in (1, 2):
            self.page.mouse.down(click_count=count)
            self.page.mouse.up(click_count=count)
            time.sleep(0.2)

    @property
    def stored(self):
        return self.page.evaluate("JSON.parse(sessionStorage.getItem('react-ui-tab'))")

    def log_in(self, name, password):
        self.page.get_by_label("username").fill(name)
        self.page.get_by_label("password").fill(password)
        self.press("Login")
        return self.ready()

    def download(self, name):
        with self.page.expect_download() as download:
            self.press(name)
        return download.value.path()
