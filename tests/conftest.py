import os

# One thread for each test process, so that parallel workers do not fight over cores.
os.environ.setdefault("OMP_NUM_THREADS", "1")
