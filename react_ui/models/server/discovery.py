"""What a server says of itself and its model. Each kind says it in its own way."""

from dataclasses import dataclass, replace
from typing import Any, Literal

from react_ui.errors import ModelError
from react_ui.models.chat import Feature
from react_ui.models.protocol import ModelAbsent
from react_ui.models.server.connection import Connection

Software = Literal["vllm", "llamacpp", "ollama", "lmstudio"]
Card = dict[str, Any]  # a model's entry in /v1/models

_MOST_NAMES_SHOWN = 20
_CONTEXT_KEYS = ("max_model_len", "context_length", "context_window", "max_context_length")
_LLAMA_CPP_ABILITIES: dict[Feature, str] = {
    "system": "supports_system_role",
    "tools": "supports_tools",
    "calls": "supports_tool_calls",
}


@dataclass(frozen=True)
class Offer:
    name: str
    software: Software | None = None
    context_tokens: int | None = None
    source: str | None = None  # the hub name or folder that it was loaded from
    lacks: frozenset[Feature] = frozenset()
    unlisted: ModelAbsent | None = None  # what to say if the server will not answer to the name

    @property
    def may_be_unloaded(self) -> bool:
        """These load a model at its first request, and only then know its context."""
        return self.software in ("llamacpp", "ollama", "lmstudio") and not self.context_tokens


def chat_models(cards: list[Card] | None) -> list[str]:
    return [str(card["id"]) for card in cards or () if "embed" not in str(card["id"]).lower()]


async def discover(connection: Connection, name: str | None) -> Offer:
    listing = await connection.models()
    cards = listing or []
    names = chat_models(cards)
    offered = f"It offers: {', '.join(names[:_MOST_NAMES_SHOWN])}." if names else "It lists none."
    if not name and len(names) != 1:
        fault = ModelAbsent if listing == [] else ModelError
        raise fault(f"Name the server's model with --model or REACT_UI_MODEL. {offered}")
    name = name or names[0]
    by_name = {str(card["id"]).lower(): card for card in cards}
    # Ollama leaves out ":latest". After a colon, a router takes a provider.
    spellings = (name.lower(), f"{name.lower()}:latest", name.lower().partition(":")[0])
    card = next((by_name[each] for each in spellings if each in by_name), None)
    if not card and len(cards) == 1 and cards[0].get("owned_by") == "llamacpp":
        card = cards[0]  # it answers to any name
    offer = await _describe(connection, name, card or (cards[0] if cards else {"id": name}))
    if card:
        return offer
    missing = ModelAbsent(f"{connection.server} has no model named {name}. {offered}")
    if listing is None:
        missing = ModelAbsent(f"{connection.server} does not serve {name} there. Check the URL.")
    if offer.software:  # their lists are whole, and LM Studio would answer with another model
        raise missing
    return Offer(name, unlisted=missing)


async def _describe(connection: Connection, name: str, card: Card) -> Offer:
    offer, listed_as = Offer(name, None, _context(card, name), card.get("root")), card["id"]
    if card.get("owned_by") == "vllm":
        return replace(offer, software="vllm")
    if card.get("owned_by") == "llamacpp":
        props = await connection.own_api("props", model=listed_as, autoload="false")
        able = props.get("chat_template_caps", {})
        lacks = frozenset(
            each for each, key in _LLAMA_CPP_ABILITIES.items() if able.get(key) is False
        )
        sizes = props.get("default_generation_settings") or card.get("meta") or {}
        return replace(offer, software="llamacpp", context_tokens=sizes.get("n_ctx"), lacks=lacks)
    if offer.context_tokens:
        return offer
    if "models" in (running := await connection.own_api("api/ps")):
        loaded = {each.get("name"): each for each in running["models"] or ()}
        context = loaded.get(listed_as, {}).get("context_length")
        return replace(offer, software="ollama", context_tokens=context)
    if "models" in (library := await connection.own_api("api/v1/models")):
        instances = [each for m in library["models"] for each in m.get("loaded_instances", ())]
        loaded = {each.get("id"): each.get("config", {}) for each in instances}
        context = loaded.get(listed_as, {}).get("context_length")
        return replace(offer, software="lmstudio", context_tokens=context)
    return offer


def _context(card: Card, name: str) -> int | None:
    """With several providers behind a name, the one that was named or else the smallest."""
    providers = card.get("providers") or []
    named = [each for each in providers if name.endswith(f":{each.get('provider')}")]
    sizes = [each.get(key) for each in named or providers or [card] for key in _CONTEXT_KEYS]
    return min((size for size in sizes if isinstance(size, int) and size > 0), default=None)
