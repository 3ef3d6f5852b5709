"""An invented music festival: the tools for festival.jsonl."""

from typing import Literal

_ACTS = {
    "Paper Lanterns": {"set": "S41", "members": 4, "agent": "ag_7"},
    "Mira Voss": {"set": "S17", "members": 1, "agent": "ag_2"},
    "The Low Tides": {"set": "S23", "members": 6, "agent": "ag_7"},
    "Copper Owl": {"set": "S58", "members": 3, "agent": "ag_5"},
}
_SETS = {
    "S41": {"day": "Friday", "starts": "19:30", "minutes": 50, "stage": "st_b"},
    "S17": {"day": "Saturday", "starts": "15:45", "minutes": 35, "stage": "st_a"},
    "S23": {"status": "rained off", "replaced_by": "S24"},
    "S24": {"day": "Sunday", "starts": "21:10", "minutes": 80, "stage": "st_c"},
    "S58": {"day": "Saturday", "starts": "18:20", "minutes": 45, "stage": "st_c"},
}
_STAGES = {
    "st_a": {"name": "Orchard", "holds": 450, "engineer": 301},
    "st_b": {"name": "Boathouse", "holds": 1200, "engineer": 318},
    "st_c": {"name": "Big Top", "holds": 2750, "engineer": 344},
}
_CREW = {
    301: {"name": "Noor Haddad", "radio_channel": 6},
    318: {"name": "Piet Jansen", "radio_channel": 11},
    344: {"name": "Carla Souza", "radio_channel": 9},
}
_AGENTS = {
    "ag_2": {"firm": "Northlight Artists", "fee_per_member": 900},
    "ag_5": {"firm": "Bramble Music", "fee_per_member": 340},
    "ag_7": {"firm": "Keel & Co", "fee_per_member": 275},
}
_PASSES = {"Friday": (42, 18), "Saturday": (65, 26), "Sunday": (55, 21)}


def lookup_act(name: str) -> dict[str, object]:
    """Finds a band or singer on the bill.

    :param name: The act's name as billed.
    """
    for billed, act in _ACTS.items():
        if billed.lower() == name.lower():
            return dict(act)
    raise KeyError(f"no such act. On the bill: {', '.join(_ACTS)}")


def set_details(set_id: str) -> dict[str, object]:
    """Tells when and where a set is played."""
    if set_id not in _SETS:
        raise KeyError(f"unknown set {set_id}. Each act has the id of its set.")
    return dict(_SETS[set_id])


def stage_info(stage_id: str) -> dict[str, object]:
    """Describes a stage."""
    if stage_id not in _STAGES:
        known = ", ".join(f"{stage['name']} is {key}" for key, stage in _STAGES.items())
        raise KeyError(f"not a stage id. {known}.")
    return dict(_STAGES[stage_id])


def crew_member(badge: int) -> dict[str, object] | str:
    """Gives the details of someone on the crew, by badge number."""
    return _CREW.get(badge, "No such badge.")


def agency(agent_id: str) -> dict[str, object] | str:
    """Gives an agent's firm, and what it charges for each member of an act."""
    return _AGENTS.get(agent_id, "No such agent.")


def day_pass_price(day: Literal["Friday", "Saturday", "Sunday"], child: bool = False) -> int:
    """Gives the price in pounds of one day pass."""
    return _PASSES[day][child]
