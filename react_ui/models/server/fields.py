"""A Request -> the body to send, less what the server has refused."""

import re
from collections.abc import Set
from typing import Any

from react_ui.models.chat import Feature, to_wire
from react_ui.models.protocol import Request
from react_ui.models.server.discovery import Offer

GRAMMAR_FIELDS = ("grammar", "structured_outputs")

_FEATURES: tuple[Feature, ...] = ("system", "tools", "calls")
_ESSENTIAL = {"model", "messages", "max_completion_tokens"}
_STANDARD = {"max_tokens", "temperature", "top_p", "tools", "system"}
# What a server may call the thing that it refuses, where that is not the field's own name.
_ALSO_CALLED = {"structured_outputs": "grammar", "tools": "tool choice", "system": "alternate"}


def body_for(request: Request, offer: Offer, refused: Set[str]) -> dict[str, Any]:
    """Stop words are never sent, since they would also fire inside reasoning. The reader sees
    where a turn is over, and hangs up."""
    lacks = [each for each in _FEATURES if each in refused or each in offer.lacks]
    messages, tools = to_wire(request.messages, lacks)
    reasons = request.messages[0].get("reasons", False)
    # OpenAI's reasoning models know the limit only by its newer name.
    limit = "max_completion_tokens" if "max_tokens" in refused else "max_tokens"
    body = {
        "model": offer.name,
        "messages": messages,
        limit: request.max_tokens + request.reasoning_tokens,
        "temperature": request.temperature,
        "top_p": request.top_p,
        "seed": request.seed,
        "stream_options": {"include_usage": True},
        "tools": tools or None,
        "parallel_tool_calls": False if tools else None,
        # Ollama, LM Studio and OpenAI read the first switch; vLLM and llama.cpp, the second.
        "reasoning_effort": None if reasons else "none",
        "chat_template_kwargs": {"enable_thinking": reasons, "thinking": reasons},
    }
    if offer.software == "vllm":
        body["repetition_penalty"] = request.repetition_penalty
        body["structured_outputs"] = request.grammar and {"grammar": request.grammar}
        body["thinking_token_budget"] = request.reasoning_tokens or None
    elif offer.software == "llamacpp":
        body |= {"repeat_penalty": request.repetition_penalty, "top_k": 0, "min_p": 0}
        # It would hold the reasoning to the grammar too, so it is given one or the other.
        if request.grammar and not reasons and "grammar" not in refused:
            body["grammar"] = request.grammar
        else:
            body["thinking_budget_tokens"] = request.reasoning_tokens
    return {
        name: value for name, value in body.items() if value is not None and name not in refused
    }


def to_leave_out(body: dict[str, Any], complaint: str) -> set[str]:
    """What a refusal names, or else all that only some servers take. "system" is the role."""
    sent = body.keys() - _ESSENTIAL | ({"system"} & {body["messages"][0]["role"]})
    words = {name: f"{name}|{_ALSO_CALLED.get(name, name)}" for name in sent}
    named = {name for name in sent if re.search(rf"\b(?:{words[name]})\b", complaint, re.I)}
    return named or sent - _STANDARD
