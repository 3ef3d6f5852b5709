"""Creates or updates a Hugging Face Space that runs this app."""

from importlib import metadata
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

from react_ui.errors import InputError

_PACKAGE = Path(__file__).parents[1]
_PACKAGE_SUFFIXES = (".py", ".typed", ".css", ".html", ".js", ".json", ".toml", ".txt")
_BESIDE_THE_PACKAGE = ("README.md", "app.py", "requirements.txt", "spaces_config.yaml")
_ENTRY_POINT = """\
from react_ui.config import Config
from react_ui.ui import serve

if __name__ == "__main__":
    serve(Config.from_environment())
"""
_LOG_IN = "Run `hf auth login`, or set HF_TOKEN, with a token that may write to"


def deploy(
    space: str, *, dry_run: bool = False, hardware: str | None = None, private: bool = False
) -> str:
    """Gives the text to print. A dry run sends nothing, and needs no token."""
    _check_name(space)
    machine = _hardware(hardware) if hardware else None
    files = app_files()
    if dry_run:
        kind = "private Space" if private else "Space"
        on = f" on {hardware}" if hardware else ""
        listing = "".join(f"\n  {path}" for path in files)
        return (
            f"Would create or update the {kind} {space}{on} with {len(files)} files:{listing}\n"
            f"Any other file under {_PACKAGE.name}/ there would be removed. Nothing was sent."
        )
    if not get_token():
        raise InputError(f"You are not logged in to Hugging Face. {_LOG_IN} {space}.")
    try:
        return _upload(space, files, machine, private)
    except HfHubHTTPError as error:
        status = error.response.status_code
        advice = f" {_LOG_IN} {space}." if status in (401, 403) else ""
        said = (error.server_message or error.response.reason_phrase).rstrip(".")
        raise InputError(f"Hugging Face refused ({status}): {said}.{advice}") from None
    except (httpx2.TransportError, OSError) as error:
        raise InputError(f"Hugging Face cannot be reached: {error}") from None
    except ValueError as error:  # how the client reports front matter that the Hub rejects
        raise InputError(str(error)) from None


def app_files() -> dict[str, bytes]:
    """Chosen by name, so that keys, data and saved runs that lie nearby are never uploaded."""
    root = _PACKAGE.parent
    if (root / "spaces_config.yaml").is_file():
        files = {name: (root / name).read_bytes() for name in _BESIDE_THE_PACKAGE}
    else:
        files = {name: text.encode() for name, text in _from_installed_metadata().items()}
    for path in sorted(_PACKAGE.rglob("*")):
        name = path.relative_to(root).as_posix()
        if path.suffix in _PACKAGE_SUFFIXES and path.is_file() and "/." not in name:
            files[name] = path.read_bytes()
    return files


def _from_installed_metadata() -> dict[str, str]:
    """A wheel has no files beside the package, but its metadata holds what they said."""
    installed = metadata.distribution("react-ui")
    readme = (installed.read_text("METADATA") or "").partition("\n\n")[2]
    required = [line for line in installed.requires or () if "extra ==" not in line]
    return {
        "README.md": readme,
        "app.py": _ENTRY_POINT,
        "requirements.txt": "\n".join(required) + "\n",
        "spaces_config.yaml": readme.removeprefix("---\n").partition("\n---\n")[0] + "\n",
    }


def _check_name(space: str) -> None:
    try:
        validate_repo_id(space)
        if "/" in space:
            return
    except HFValidationError:
        pass
    raise InputError(f'Name the Space as OWNER/NAME, such as ada/react-ui, and not "{space}".')


def _hardware(name: str) -> SpaceHardware:
    try:
        return SpaceHardware(name)
    except ValueError:
        known = ", ".join(each.value for each in SpaceHardware)
        raise InputError(f'There is no hardware called "{name}". Choose from: {known}.') from None


def _upload(
    space: str, files: dict[str, bytes], hardware: SpaceHardware | None, private: bool
) -> str:
    hub = HfApi()
    url = hub.create_repo(
        space,
        repo_type="space",
        space_sdk="gradio",
        space_hardware=hardware,
        private=private or None,
        exist_ok=True,
    )
    there = hub.list_repo_files(space, repo_type="space")
    ours = [path for path in there if path.startswith(f"{_PACKAGE.name}/")]
    if not ours and any(path.endswith((".py", ".html", "Dockerfile")) for path in there):
        raise InputError(f"{space} holds another app. Choose a new name, or delete that app first.")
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
    return f"Deployed {len(files)} files and removed {len(stale)} old ones. The Space is at {url}"
