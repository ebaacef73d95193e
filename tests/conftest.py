import os

# pytest has the cores already, and what a test patches reaches no other process.
os.environ["BGSEG_JOBS"] = "1"
