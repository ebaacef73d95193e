import gc
import os

# pytest has the cores already, and what a test patches reaches no other process.
os.environ["BGSEG_JOBS"] = "1"

# Amaranth makes millions of objects, and by default Python spends most of its time searching them.
gc.set_threshold(100_000, 20, 20)
