"""The same as `gridfound evaluate`."""

import sys

from gridfound_agents.cli import main

if __name__ == "__main__":
    sys.exit(main(["evaluate", *sys.argv[1:]]))
