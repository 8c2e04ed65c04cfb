"""Run a command in a network namespace that has only loopback, where the system allows one.

    python tests/clients/loopback.py COMMAND...

Ray may probe cloud metadata addresses as it starts. In here it can reach nothing.
"""

import fcntl
import os
import shutil
import socket
import struct
import subprocess
import sys
from pathlib import Path

UNSHARE = ["unshare", "--map-root-user", "--net"]
SET_INTERFACE_FLAGS, UP = 0x8914, 1


def is_isolated():
    """Whether no route leads out of this process's network."""
    try:
        ipv4 = Path("/proc/self/net/route").read_text().splitlines()[1:]
    except OSError:
        return False
    table = Path("/proc/self/net/ipv6_route")
    ipv6 = table.read_text().splitlines() if table.exists() else []
    return {line.split()[0] for line in ipv4} | {line.split()[-1] for line in ipv6} <= {"lo"}


def _can_isolate():
    if shutil.which(UNSHARE[0]) is None:
        return False
    return subprocess.run([*UNSHARE, "true"], capture_output=True).returncode == 0


def main(command):
    if command[0] == "--inside":
        command = command[1:]
        with socket.socket() as handle:
            fcntl.ioctl(handle, SET_INTERFACE_FLAGS, struct.pack("16sH22x", b"lo", UP))
    elif _can_isolate():
        command = [*UNSHARE, sys.executable, __file__, "--inside", *command]
    else:
        print("This system gives no network namespace, so the network stays open.", file=sys.stderr)
    os.execvp(command[0], command)


if __name__ == "__main__":
    main(sys.argv[1:])
