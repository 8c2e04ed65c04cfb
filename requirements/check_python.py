"""Says why this Python cannot install the pinned wheels. Its arguments are the versions that can.

It runs on any Python 3, before anything is installed.
"""

import platform
import sys

version, allowed = ".".join(platform.python_version_tuple()[:2]), sys.argv[1:]
if (sys.platform, platform.machine()) == ("darwin", "x86_64"):
    sys.exit(
        "GRIDFOUND needs Numba and PyTorch releases that have no wheels for Intel Macs. On Apple "
        "silicon, use an arm64 Python. On an Intel Mac, use Linux in a container."
    )
if version not in allowed:
    sys.exit(
        "This target needs Python " + " or ".join(allowed) + ", for which its pinned libraries "
        "have wheels, and this is " + version + ". Install one, or name it: make PYTHON=PATH"
    )
