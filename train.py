"""The same as `gridfound train`."""

import sys

from gridfound_agents.cli import main

if __name__ == "__main__":
    sys.exit(main(["train", *sys.argv[1:]]))
