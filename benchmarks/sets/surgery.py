"""An invented veterinary surgery: the tools for surgery.jsonl."""

_OWNERS = {
    "Hana Sato": ["p-12"],
    "Leo Marchetti": ["p-31", "p-32"],
    "Ruth Adeyemi": ["p-47"],
    "Sam Kowalski": ["p-58"],
}
_ANIMALS = {
    "p-12": {"called": "Miso", "species": "cat", "kg": 4, "next_visit": "AP7"},
    "p-31": {"called": "Bruno", "species": "dog", "kg": 28, "next_visit": "AP9"},
    "p-32": {"called": "Pip", "species": "dog", "kg": 7, "next_visit": "AP3"},
    "p-47": {"called": "Clover", "species": "rabbit", "kg": 2, "next_visit": "AP4"},
    "p-58": {"called": "Juno", "species": "dog", "kg": 19, "next_visit": "AP6"},
}
_APPOINTMENTS = {
    "AP7": {"day": "Tuesday", "at": "09:20", "seen_by": "E4", "treatment": "TX2"},
    "AP9": {"day": "Friday", "at": "14:40", "seen_by": "E8", "treatment": "TX5"},
    "AP3": {"day": "Monday", "at": "11:10", "seen_by": "E4", "treatment": "TX1"},
    "AP4": {"postponed": True, "now": "AP5"},
    "AP5": {"day": "Thursday", "at": "16:50", "seen_by": "E6", "treatment": "TX1"},
    "AP6": {"day": "Wednesday", "at": "08:30", "seen_by": "E6", "treatment": "TX5"},
}
_STAFF = {"E4": ("Dr Anand", 214), "E6": ("Dr Petrov", 236), "E8": ("Dr Whitlock", 259)}
_TREATMENTS = {"TX1": ("Vaccination", 48), "TX2": ("Dental cleaning", 165), "TX5": ("X-ray", 92)}


def _entry(table, key, advice):
    if key not in table:
        raise LookupError(f"Nothing is filed under {key}. {advice}")
    return table[key]


def pets_of(owner: str) -> list[str]:
    """Lists the animals that a client has registered, by the client's full name."""
    return _entry(_OWNERS, owner, f"The clients are {', '.join(_OWNERS)}.")


def get_animal(animal_id: str) -> dict:
    """Returns an animal's file."""
    return _entry(_ANIMALS, animal_id, "Give an animal's id.")


def get_appointment(ref: str) -> dict:
    """Returns when an appointment is, with whom, and what for."""
    return _entry(_APPOINTMENTS, ref, "Give an appointment's reference.")


def get_vet(employee_id: str) -> dict:
    """Returns a vet's name and phone extension."""
    known = ", ".join(f"{name} ({key})" for key, (name, _) in _STAFF.items())
    name, extension = _entry(_STAFF, employee_id, f"On the staff: {known}.")
    return {"name": name, "extension": extension}


def get_treatment(code: str) -> dict:
    """Returns a treatment's name and its price in euros."""
    name, price = _entry(_TREATMENTS, code, "Give a treatment's code.")
    return {"name": name, "price": price}
