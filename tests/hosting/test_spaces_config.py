from pathlib import Path

import yaml
from packaging.requirements import Requirement

ROOT = Path(__file__).parents[2]
CONFIG = yaml.safe_load((ROOT / "spaces_config.yaml").read_text(encoding="utf-8"))


def test_the_readme_begins_with_the_same_configuration():
    readme = (ROOT / "README.md").read_text(encoding="utf-8")
    assert readme.startswith("---\n")
    assert yaml.safe_load(readme.split("---\n")[1]) == CONFIG


def test_the_configuration_keeps_to_the_platforms_rules():
    assert CONFIG["python_version"] == "3.12"
    assert len(CONFIG["short_description"]) <= 60
    assert (ROOT / CONFIG["app_file"]).is_file()
    assert [line.split()[0] for line in CONFIG["preload_from_hub"]] == CONFIG["models"]


def test_the_requirements_install_alone_beside_the_builders():
    lines = (ROOT / "requirements.txt").read_text().splitlines()
    # Requirement refuses `-e .` and `-r other.txt`, which the builder could not follow.
    wanted = [Requirement(line) for line in lines if line and not line.startswith("#")]
    versions = {each.name: each.specifier for each in wanted}
    assert CONFIG["sdk_version"] in versions["gradio"]
    assert "2.12.5" in versions["pydantic"]  # the most that gradio[mcp] allows
    assert versions["torch"] == "==2.13.0"  # ZeroGPU takes only certain versions
    assert "spaces" not in versions
