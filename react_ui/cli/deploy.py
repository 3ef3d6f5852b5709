"""Creates or updates a Hugging Face Space that runs this app."""

from collections.abc import Sequence
from pathlib import Path

import httpx2
from huggingface_hub import (
    CommitOperationAdd,
    CommitOperationDelete,
    HfApi,
    SpaceHardware,
    get_token,
)
from huggingface_hub.errors import HfHubHTTPError, HFValidationError
from huggingface_hub.utils import validate_repo_id  # type: ignore[attr-defined]

from react_ui.agent.startup import tools_for
from react_ui.cli.space_files import PACKAGE, space_files
from react_ui.config import Config
from react_ui.errors import InputError

_FREE_HARDWARE = SpaceHardware.ZERO_A10G  # the only kind on which a free account may create one
_LOG_IN = "Set HF_TOKEN to a token, from https://huggingface.co/settings/tokens, that may write to"
_PLANS = (
    f"A free account may have two Spaces on ZeroGPU (--hardware {_FREE_HARDWARE.value}), once its"
    " email address is verified and it is 30 days old. Anything else needs a paid plan."
)


def deploy(
    space: str,
    *,
    dry_run: bool = False,
    hardware: str | None = None,
    private: bool = False,
    model: str | None = None,
    tools: Sequence[str] = (),
    include: Sequence[str] = (),
) -> str:
    """Gives the text to print. A dry run sends nothing, and needs no token."""
    _check_name(space)
    machine = _hardware(hardware) if hardware else None
    if model and (Path(model).expanduser().exists() or not _is_hub_name(model)):
        raise InputError(f'A Space gets its model by hub name, as OWNER/NAME, and not "{model}".')
    tools_for(Config(tools=tuple(tools)))  # a file that fails here would fail there
    chosen = space_files(model, _paths(tools), _paths(include))
    if dry_run:
        kind = "private Space" if private else "Space"
        on = f"on {hardware}" if hardware else f"(on {_FREE_HARDWARE.value} if it is new)"
        listing = "".join(f"\n  {path}" for path in chosen.contents)
        plan = (
            f"Would create or update the {kind} {space} {on} with {len(chosen.contents)} files:"
            f"{listing}\nAny other file under {PACKAGE.name}/ there would be removed."
            " Nothing was sent."
        )
        return "\n".join([plan, *chosen.notes])
    if not get_token():
        raise InputError(
            f"You are not logged in to Hugging Face. {_LOG_IN} {space}.", "unavailable"
        )
    try:
        return "\n".join([*_upload(space, chosen.contents, machine, private), *chosen.notes])
    except HfHubHTTPError as error:
        status, log_in = error.response.status_code, f"{_LOG_IN} {space}."
        advice = {401: log_in, 402: _PLANS, 403: f"{log_in} {_PLANS}"}.get(status, "")
        said = (error.server_message or error.response.reason_phrase).rstrip(".")
        raise InputError(
            f"Hugging Face refused ({status}): {said}. {advice}".strip(), "unavailable"
        ) from None
    except (httpx2.TransportError, OSError) as error:
        raise InputError(f"Hugging Face cannot be reached: {error}", "unavailable") from None
    except InputError:
        raise
    except ValueError as error:  # how the client reports front matter that the Hub rejects
        raise InputError(str(error)) from None


def _paths(names: Sequence[str]) -> list[Path]:
    return [Path(name).expanduser().resolve() for name in names]


def _is_hub_name(name: str) -> bool:
    try:
        validate_repo_id(name)
    except HFValidationError:
        return False
    return "/" in name


def _check_name(space: str) -> None:
    if not _is_hub_name(space):
        raise InputError(f'Name the Space as OWNER/NAME, such as ada/react-ui, and not "{space}".')


def _hardware(name: str) -> SpaceHardware:
    try:
        return SpaceHardware(name)
    except ValueError:
        known = ", ".join(each.value for each in SpaceHardware)
        raise InputError(
            f'There is no hardware called "{name}". Choose from: {known}.', "not_found"
        ) from None


def _upload(
    space: str, files: dict[str, bytes], hardware: SpaceHardware | None, private: bool
) -> list[str]:
    hub = HfApi()
    url = hub.create_repo(
        space,
        repo_type="space",
        space_sdk="gradio",
        space_hardware=hardware or _FREE_HARDWARE,
        private=private or None,
        exist_ok=True,
    )
    there = hub.list_repo_files(space, repo_type="space")
    ours = [path for path in there if path.startswith(f"{PACKAGE.name}/")]
    if not ours and any(path.endswith((".py", ".html", "Dockerfile")) for path in there):
        raise InputError(
            f"{space} holds another app. Choose a new name, or delete that app first.", "name_taken"
        )
    if private:  # creating changes nothing about a Space that is already there
        hub.update_repo_settings(space, repo_type="space", private=True)
    stale = [path for path in ours if path not in files]
    additions = [CommitOperationAdd(path, content) for path, content in files.items()]
    hub.create_commit(
        space,
        [*additions, *map(CommitOperationDelete, stale)],
        repo_type="space",
        commit_message="Deploy ReAct UI",
    )
    if hardware:
        hub.request_space_hardware(space, hardware)
    unnamed = [name for name in there if "/" not in name and name not in files]
    return [
        f"Deployed {len(files)} files and removed {len(stale)} old ones. The Space is at {url}",
        *(
            f"The Space still holds {name}. Its tools are offered only if you deploy with --tools,"
            " or its REACT_UI_TOOLS variable names it."
            for name in unnamed
            if name.endswith(".py")
        ),
    ]
