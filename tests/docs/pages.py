"""Reading the README and the pages under docs/."""

import re
import shlex
from pathlib import Path

ROOT = Path(__file__).parents[2]
README = ROOT / "README.md"
TUTORIAL = ROOT / "docs" / "tutorial.md"
PAGES = [README, *sorted((ROOT / "docs").glob("*.md"))]
FENCED = re.compile(r"^```([^\n]*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)


def blocks(page, *languages):
    """Each fenced block, after enough empty lines that it keeps its line numbers."""
    text = page.read_text(encoding="utf-8")
    found = [match for match in FENCED.finditer(text) if match[1].strip() in languages]
    return ["\n" * text.count("\n", 0, match.start(2)) + match[2] for match in found]


def prose(page):
    return FENCED.sub("", page.read_text(encoding="utf-8"))


def commands(page):
    """The words of each shell command, with `gridfound train` for `python train.py`."""
    script = "".join(blocks(page, "sh", "bash", "shell", "console")).replace("\\\n", " ")
    return commands_in(script)


def commands_in(script):
    found = []
    for line in re.split(r"\n|&&", script):
        line = re.sub(r"^\s*(\$ )?(\S*/bin/)?", "", line)
        line = re.sub(r"^python3? (train|evaluate)\.py", r"gridfound \1", line)
        if words := shlex.split(line, comments=True):
            found.append(words)
    return found
