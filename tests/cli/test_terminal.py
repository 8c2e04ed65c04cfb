"""From Python 3.14, argparse colours what it writes to a terminal."""

import os
import subprocess
import sys


def test_options_are_known_in_a_terminal_with_colours():
    command = [sys.executable, "-m", "gridfound_agents", "evaluate", "--policy", "x", "--gmaes=4"]
    done = subprocess.run(
        command, env=os.environ | {"FORCE_COLOR": "1"}, capture_output=True, text=True
    )
    assert done.returncode == 2 and "Did you mean '--games'?" in done.stderr
