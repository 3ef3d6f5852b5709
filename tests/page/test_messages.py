"""The server sends what the script's types say that it does. Lint holds the script to them."""

import re
from typing import get_args

from page_kit import Tab, act, say

from react_ui.ui.commands import Command, Sent
from react_ui.ui.page import asset

TYPES = re.sub(r" *//.*", "", asset("messages.d.ts"))


def lines_of(interface):
    body = re.search(rf"^interface {interface} .*?^}}", TYPES, re.MULTILINE | re.DOTALL)[0]
    return dict(re.findall(r"^  (\w+)\??: (.*)", body, re.MULTILINE))


def test_each_message_has_the_fields_of_its_type(served, model):
    model.play(act("1 + 1"), say("2"))
    tab = Tab(served)
    streamed = tab.last_reply(tools=["calculator"])
    opened = tab.request("open", key=tab.key, records=[])
    messages = {
        "About": tab.request("about"),
        "ModelStatus": tab.request("status"),
        "Known": tab.request("knows", key=tab.key),
        "Outline": opened["outline"],
        "EntryUpdate": opened["entries"][0],
        "SlotChange": opened["entries"][0]["slots"]["left"],
    }
    for name, message in messages.items():
        assert message.keys() == lines_of(name).keys()
    assert streamed.keys() == {*lines_of("Streamed"), *lines_of("Update")} - {"error", "outline"}


def test_each_command_has_the_fields_of_its_type():
    taken = {}
    for kind in get_args(Command):
        for name in get_args(kind.model_fields["do"].annotation):
            taken.setdefault(name, set()).update(
                kind.model_fields.keys() - {"do", *Sent.model_fields}
            )
    change = re.search(r"^type Change = (.*)", TYPES, re.MULTILINE)[1]
    typed = {name: line.replace("Change", change) for name, line in lines_of("Commands").items()}
    taken["other_model"].add("model")  # in place of the one that is picked
    assert taken == {name: set(re.findall(r"(\w+):", line)) for name, line in typed.items()}


def test_half_a_character_in_a_changed_result_spoils_nothing(served, model):
    model.play(act("1 + 1"), say("2"), say("3"))
    tab = Tab(served)
    entry = tab.last_reply(tools=["calculator"])["working"]
    reply = tab.last_reply(do="what_if", entry=entry, step=0, observation="3\ud83d")
    assert reply["state"] == "answered" and "Observation: 3?" in model.prompts[-1]
