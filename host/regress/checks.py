"""Checks of a core at rest. Each raises `MismatchError` if the core differs from golden."""

import numpy as np

from ...golden import output
from ...golden.binning import scale_blob
from ...golden.labeller import label
from ...spec.binning import grid_area
from ...spec.blobs import as_queued, unpack_blob
from ...spec.fields import pack
from ...spec.frames import PixelClass
from ...spec.pixels import GREY
from ...spec.registers import BLOB_RECORD, IDENTITY, MODEL_CODES, REGISTERS, VERSION
from ...spec.zones import GRID, ZONE_WORDS, ZoneMap, zone_words
from ..links.link import Received
from .checker import Checker, Compared
from .mismatch import MismatchError, same, same_words

_EVENTS = REGISTERS["events"].fields
_SIZE_CHECK_CLOCKS = 100  # After a reset, the core is busy checking its frame size.
_EFFICIENCY = 0.95  # The rest goes to refresh and to turning the memory's bus round.
_LINE_CLOCKS = 8  # With several lanes the labeller adds these to a line, and two for each run.


def drained(c: Checker) -> None:
    """The core has taken every beat, given no extra ones, and counted the frames."""
    c.link.flush()
    c.driver.wait_until_idle()
    same({"beats left over": 0}, {"beats left over": c.link.unclaimed})
    c.compare_registers(c.counts)


def last_frame(c: Checker) -> None:
    """Its statistics, its CRC and the queue of its blobs."""
    for expected, *_ in c.unsettled[-1:]:
        actual = c.driver.result(Received(output.result_beats(expected, c.driver.lanes), None))
        same({n: v for n, v in vars(expected).items() if n != "classes"}, vars(actual))
        c.compare_registers(output.summary(expected, c.driver.lanes))
        c.driver.write("command", next_blob=1)  # The queue is empty now, and must stay so.
        c.compare_registers({"blobs_waiting": 0})


def model_in_memory(c: Checker) -> None:
    """The state registers, and every word of the model as the simulated memory holds it."""
    driver, expected = c.driver, c.golden.snapshot()
    same({"trained": expected.state["trained"]}, driver.fields("status"))
    if not expected.state["samples"]:  # Nothing else is defined until the first sample.
        same({"samples": 0}, driver.state())
        return
    same(expected.state, driver.state())
    layout, size = c.golden.format.layout(expected.state["trained"]), c.golden.grid
    buffer = c.link.bench.memory_bytes(c.model_address(), layout.frame_bytes(size, driver.lanes))
    c.compare_model("word in memory", layout.from_bytes(buffer, size, driver.lanes))


def saved_model(c: Checker) -> None:
    """The same through `model_data`, which is slow, but which a board has too."""
    expected, actual = c.golden.snapshot(), c.driver.snapshot()
    same(expected.state, actual.state)
    c.compare_model("word in memory", actual.words)


def interrupt(c: Checker) -> None:
    """`events` and `irq`. Then, for the next check, random events are cleared and enabled."""
    pending = pack(_EVENTS, {name: int(name in c.events) for name in _EVENTS})
    c.compare_registers({"events": pending})
    irq = int(bool(pending & c.driver.read("interrupt_enable")))
    same({"irq": irq}, {"irq": c.link.bench.peek("irq")})
    cleared = {name for name in _EVENTS if c.random.random() < 0.75}
    c.driver.write("events", **dict.fromkeys(cleared, 1))
    c.driver.write("interrupt_enable", int(c.random.integers(1 << len(_EVENTS))))
    c.events -= cleared


def blob_stream(c: Checker) -> None:
    """The `blobs` port gives every blob, even those that were not queued."""
    words, _ = c.link.bench.sink("blobs").receive()
    tapped = [unpack_blob(int.from_bytes(row.tobytes(), "little")) for row in words]
    n, expected = c.golden.binning, []
    for result, _, min_area in c.unsettled:
        mask = result.classes[::n, ::n] == PixelClass.FOREGROUND
        found = label(mask, np.zeros(mask.shape, np.uint8), grid_area(min_area, n))
        expected += (scale_blob(blob, n) for blob in found)
    same({"blobs on the tap": len(expected)}, {"blobs on the tap": len(tapped)})
    for blob, actual in zip(expected, tapped, strict=True):
        same({"tapped blob": blob}, {"tapped blob": actual._replace(edges=0)})
    # The classes alone cannot give `edges`, so that is known only of the queued blobs.
    queued = {blob for result, *_ in c.unsettled for blob in result.blobs}
    if missing := queued.difference(map(as_queued, tapped)):
        raise MismatchError("tapped blob", repr(min(missing)), "not there")


def zone_map(c: Checker, zones: ZoneMap) -> None:
    """As read back. The index goes right round, so it ends as it began."""
    start = int(c.link.read(REGISTERS["zone_index"].address)[0])
    words = np.roll(c.link.read(REGISTERS["zone_data"].address, ZONE_WORDS), start)
    same_words("zone word", *(w.reshape(GRID.height, -1) for w in (zone_words(zones), words)))


def reset_values(c: Checker) -> None:
    """Of the zone map, and of every register but the empty blob queue's head and `model_data`."""
    config = c.config
    build = {"max_width": config.max_width, "lanes": config.lanes, "cleanup": config.cleanup}
    build |= {"model": MODEL_CODES[config.format.name], "labeller": config.labeller}
    build |= {name: config.parameters.get(name, 1).bit_length() - 1 for name in ("binning", "cell")}
    build["colour"] = int(config.pixels != GREY)
    others = {"model_data", "zone_data", *(register.name for register in BLOB_RECORD)}
    expected = {name: 0 for name in REGISTERS if name not in others} | c.counts | config.resets
    expected |= {"identity": IDENTITY, "version": VERSION, "memory_pages": config.memory_pages}
    expected["build"] = pack(REGISTERS["build"].fields, build)
    expected["events"] = pack(_EVENTS, {name: int(name in c.events) for name in _EVENTS})
    c.link.bench.run(_SIZE_CHECK_CLOCKS)
    c.compare_registers(expected)
    zone_map(c, config.zones)


def rate(c: Checker, frame: Compared) -> None:
    """The frame took about a clock for each beat, or for each memory word if those are more."""
    result, (words, cycles), _ = frame
    assert cycles is not None
    hardware, lines = c.case.hardware, c.golden.size.height
    bits = sum(c.golden.format.passes[result.pass_]) * hardware.lanes
    fewest = len(words) * max(1, bits / hardware.width)
    ends = np.count_nonzero(np.diff(result.classes == PixelClass.FOREGROUND, prepend=False))
    most = int(fewest / _EFFICIENCY) + (_LINE_CLOCKS * lines + ends) * (hardware.lanes > 1)
    if (clocks := int(cycles[-1] - cycles[0])) > most:
        raise MismatchError("the frame's clocks", f"{most} or fewer", str(clocks))
