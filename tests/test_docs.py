"""The manual's Python examples run, its commands exist, and its links lead somewhere."""

import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
import typer

from gazefinder import save_profile
from gazefinder.cli.main import build_app

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def fences(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(encoding="utf-8"), re.MULTILINE | re.DOTALL)


@pytest.mark.parametrize("page", [page for page in PAGES if fences(page, "python")], ids=lambda page: page.name)
def test_python_examples_run(page, example_folder, simulated_profile):
    save_profile(simulated_profile, "default")
    program = "\n".join(fences(page, "python"))
    result = subprocess.run([sys.executable, "-c", program], cwd=example_folder, capture_output=True, timeout=300)
    assert result.returncode == 0, result.stderr.decode()


def test_commands_and_their_options_exist():
    lines = [line for page in PAGES for fence in fences(page, "sh") for line in fence.replace("\\\n", "").splitlines()]
    commands = [shlex.split(line.split("|")[0], comments=True)[1:] for line in lines if line.startswith("gazefinder ")]
    assert len(commands) > 20
    root = typer.main.get_command(build_app())
    for name, *words in commands:
        command = root.commands[name]
        command = command.commands[words[0]] if words and hasattr(command, "commands") else command
        known = {option for each in command.params for option in (*each.opts, *each.secondary_opts)}
        assert set(re.findall(r"(?<![\w-])--[a-z-]+", " ".join(words))) <= {*known, "--help"}, (name, words)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, heading in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
        target = page.parent / path if path else page
        assert target.exists(), path
        if heading:
            titles = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.MULTILINE)
            assert heading in [re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in titles]
