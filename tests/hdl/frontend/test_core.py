"""The video ports and the register port together, on the compiled simulator."""

import numpy as np
import pytest
from amaranth.hdl import Cat, Module, Signal
from amaranth.lib import stream, wiring
from amaranth.lib.wiring import In, Out
from hypothesis import given, settings
from hypothesis import strategies as st

from bgseg.golden.core import Core as Golden
from bgseg.hdl.config import CoreConfig
from bgseg.hdl.frontend.top import FrontEnd
from bgseg.hdl.lib.stream import AlmostFullFifo
from bgseg.host.vectors import story
from bgseg.sim import AvalonMemory, Bench
from bgseg.spec.frames import CLASS_GREYS, Size
from bgseg.spec.parameters import Parameters
from bgseg.spec.ports import PROTOCOLS, Ports
from bgseg.spec.registers import REGISTERS
from support.avalon_benches import vip_packets
from support.marks import exhaustive, slow

PARAMETERS = Parameters("paper", {"training_frames": 8})
AT_RESET = Size(19, 16)
WINDOW = range(0x23000, 0x43000)
START, END = 1, 2


class Streamed(wiring.Component):
    """Puts the bench's streams on the Avalon ones. A beat is 8 bytes of data, marks and `empty`."""

    def __init__(self, video, lanes):
        config = CoreConfig(
            PARAMETERS,
            size=AT_RESET,
            max_width=128,
            lanes=lanes,
            memory_width=64 * lanes,
            memory_bytes=len(WINDOW),
            labeller=False,
            cleanup=False,
        )
        self._top = FrontEnd(config, Ports(video, memory="avalon"), base=WINDOW.start)
        self._late = PROTOCOLS[video].ready_latency
        shared = {name: self._top.signature.members[name] for name in ("registers", "memory")}
        super().__init__({"i": In(stream.Signature(96)), "o": Out(stream.Signature(96)), **shared})

    def elaborate(self, platform):
        m = Module()
        m.submodules.top = top = self._top
        wiring.connect(m, wiring.flipped(self.registers), top.registers)
        wiring.connect(m, top.memory, wiring.flipped(self.memory))
        m.submodules.catcher = catcher = AlmostFullFifo(96, latency=1)
        wiring.connect(m, catcher.o, wiring.flipped(self.o))
        for port, beat in ((top.din, self.i.payload), (top.dout, catcher.i.payload)):
            marks = Cat(port.startofpacket, port.endofpacket)
            pairs = [(port.data, beat[:64]), (marks, beat[64:66])]
            pairs += [(port.empty, beat[72:80])] if hasattr(port, "empty") else []
            m.d.comb += [a.eq(b) if port is top.din else b.eq(a) for a, b in pairs]
        was_ready = Signal()
        m.d.sync += was_ready.eq(top.din.ready)
        m.d.comb += [
            self.i.ready.eq(was_ready if self._late else top.din.ready),
            top.din.valid.eq(self.i.valid & (was_ready | (not self._late))),
            top.dout.ready.eq(catcher.room),
            catcher.i.valid.eq(top.dout.valid & (catcher.room | self._late)),
        ]
        return m


class Rig:
    def __init__(self, top, video, lanes):
        self.bench = Bench(top, memory=AvalonMemory(allowed=WINDOW))
        self.vip, self.lanes, self.rng = video == "vip", lanes, np.random.default_rng(1)
        self.source, self.sink = self.bench.source("i"), self.bench.sink("o")

    def read(self, name):
        return self.bench.read(REGISTERS[name].address)

    def write(self, name, value):
        self.bench.write(REGISTERS[name].address, value)

    def send(self, packet, start=True, end=True):
        """What a source may leave undefined is garbage."""
        beats = self.rng.integers(256, size=(-(-len(packet) // self.lanes), 12), dtype=np.uint8)
        symbols = beats[:, : self.lanes].flatten()
        symbols[: len(packet)] = list(packet)
        beats[:, : self.lanes], beats[:, 8] = symbols.reshape(-1, self.lanes), 0
        beats[0, 8] |= START * start
        beats[-1, 8] |= END * end
        beats[-1, 9] = -len(packet) % self.lanes
        self.source.send(beats.view("<u4"))

    def header(self, kind):
        return bytes([0xA0 | kind, *b"\x7f" * (self.lanes - 1)])

    def control(self, size, interlacing=3, nibbles=9):
        digits = f"{size.width:04x}{size.height:04x}{interlacing:x}{'5' * 20}"[:nibbles]
        self.send(self.header(0xF) + bytes(0x50 | int(digit, 16) for digit in digits))

    def resize(self, size):
        if self.vip:
            self.control(size)
        else:
            self.write("width", size.width)
            self.write("height", size.height)

    def video(self, pixels, **marks):
        self.send((self.header(0) if self.vip else b"") + bytes(pixels), **marks)

    def settle(self):
        """The packets that have come out by the time that all is quiet."""
        progress = None
        while progress != (progress := (self.source.pending, self.sink.count)):
            self.bench.run(3000)
        assert not self.source.pending
        beats = self.sink.receive()[0].view(np.uint8)
        packets = np.split(beats, np.flatnonzero(beats[:, 8] & END) + 1)
        assert not len(packets.pop())
        for packet in packets:
            assert np.flatnonzero(packet[:, 8] & START).tolist() == [0]
        return [
            p[:, : self.lanes].tobytes()[: len(p) * self.lanes - int(p[-1, 9])] for p in packets
        ]

    def packets(self, pictures):
        if not self.vip:
            return [picture.tobytes() for picture in pictures]
        return [packet for picture in pictures for packet in vip_packets(picture, self.lanes)]

    def trained(self, size):
        """Gives a frame, and the packets that it makes from now on."""
        frames = story(size)
        self.resize(size)
        for frame in frames:
            self.video(frame)
        expected = classes(frames)
        assert self.settle() == self.packets(expected)
        return frames[-1], self.packets(expected[-1:])


def classes(frames):
    golden = Golden(PARAMETERS, Size.of(frames[0]))
    pictures = [CLASS_GREYS[golden.process(frame, blobs=False).classes] for frame in frames]
    assert len(np.unique(pictures[-1])) == 4
    return pictures


BUILDS = [("vip", 4), slow(("vip", 1)), exhaustive(("vip", 2)), exhaustive(("vip", 8))]
BUILDS += [slow(("plain", 8)), exhaustive(("plain", 1))]
ID = "{0[0]}{0[1]}".format
any_video = pytest.mark.parametrize("build", BUILDS, indirect=True, ids=ID, scope="module")
vip_only = pytest.mark.parametrize("build", BUILDS[:4], indirect=True, ids=ID, scope="module")


@pytest.fixture(scope="module")
def build(request):
    return Rig(Streamed(*request.param), *request.param)


@pytest.fixture
def rig(build):
    build.source.idle = build.sink.stall = 0
    build.bench.poke("rst", 1)
    build.bench.run(4)
    build.bench.poke("rst", 0)
    return build


@any_video
@pytest.mark.parametrize(("idle", "stall"), [(0, 0), (0.6, 0), (0, 0.7), (0.4, 0.4)])
def test_every_way_that_lines_can_lie_in_beats(rig, idle, stall):
    rig.source.idle, rig.sink.stall = idle, stall
    for width in range(16, 25):
        rig.trained(Size(width, 16 + width % 3))
    assert (rig.read("damaged_frames"), rig.read("refused_frames")) == (0, 0)


@any_video
def test_a_beat_on_every_clock(rig):
    frame, _ = rig.trained(Size(128, 64))
    rig.video(frame)
    beats = frame.size // rig.lanes
    rig.bench.run(2 * beats)
    cycles = rig.sink.receive()[1][100 - beats :]  # The core has got over waiting for the header.
    assert np.diff(cycles).tolist() == [1] * (beats - 101)


@any_video
@pytest.mark.parametrize("width", [16, 17, 19, 22, 23])
@pytest.mark.parametrize("stall", [0, 0.5])
def test_a_frame_of_any_wrong_length_is_damaged_and_harms_no_other(rig, width, stall):
    frame, good = rig.trained(Size(width, 17))
    rig.source.idle = rig.sink.stall = stall
    whole, near = frame.size, range(-width - 9, width + 10)
    lengths = [*range(1, 2 * width), *(whole + n for n in near), 2 * whole]
    cases = [(n, end) for n in lengths for end in (True, False) if (n, end) != (whole, True)]
    for length, end in cases:
        rig.video(np.resize(frame, length), end=end)
        rig.video(frame)
    packets, each = rig.settle(), len(good)
    assert list(map(len, packets)) == list(map(len, good)) * 2 * len(cases)
    assert all(packets[n : n + each] == good for n in range(each, len(packets), 2 * each))
    assert (rig.read("damaged_frames"), rig.read("refused_frames")) == (len(cases), 0)


@any_video
def test_beats_outside_a_packet_give_no_frame(rig):
    frame, good = rig.trained(AT_RESET)
    for length in (1, 5, 19, 40):
        for end in (True, False):
            rig.send(bytes(length), start=False, end=end)
            rig.video(frame)
    assert rig.settle() == good * 8
    assert rig.read("refused_frames") == (0 if rig.vip else 8)


@any_video
def test_a_size_past_the_limits_refuses_its_frames_and_no_others(rig):
    sizes = [Size(0, 0), Size(1, 16), Size(3, 99), Size(129, 16), Size(128, 999), Size(65535, 16)]
    for size in sizes:
        rig.resize(size)
        for length in (1, 50, 300):
            rig.video(bytes(length))
        rig.bench.run(10_000)  # The core takes longest to check a height of 0.
        assert rig.settle() == []
    assert rig.read("refused_frames") == 3 * len(sizes)
    rig.trained(AT_RESET)


@any_video
@pytest.mark.parametrize("loading", [False, True])
def test_the_cpu_may_change_the_size_on_any_clock(rig, loading):
    """Whichever size a frame gets, core and adapters must agree on it.

    After a model is loaded, a frame waits some 500 clocks for the paper's tables.
    """
    frame, other, widths = story(AT_RESET)[0], 22, set()
    for delay in range(0, 720, 6) if loading else range(120):
        rig.write("width", AT_RESET.width)
        rig.bench.run(60)
        for name, value in [("run", 0), ("state_0", 0), ("run", 1)] * loading:
            rig.write(name, value)
        if not rig.vip:  # With no header, only stray beats leave time for a write to come first.
            rig.send(bytes(20 * rig.lanes), start=False, end=False)
        rig.video(frame)
        rig.bench.run(delay)
        rig.write("width", other)
        packets = rig.settle()
        width = other if rig.read("last_frame") >> 3 & 1 else AT_RESET.width
        assert packets == rig.packets([np.zeros((AT_RESET.height, width), np.uint8)])
        widths.add(width)
    assert widths == {other, AT_RESET.width}


@any_video
def test_the_cpu_is_served_while_video_flows_or_is_stuck(rig):
    frames = story(AT_RESET)
    for frame in frames:
        rig.resize(AT_RESET)
        rig.video(frame)
    for stall in (1, 0):
        rig.sink.stall = stall
        for value in range(1000):
            began = rig.bench.cycle
            rig.write("model_offset", value)
            assert rig.read("model_offset") == value
            assert rig.bench.cycle - began < 80
    assert rig.settle() == rig.packets(classes(frames))


@any_video
def test_a_stopped_core_drops_video_and_lets_its_model_be_read(rig):
    frame, good = rig.trained(AT_RESET)
    rig.write("run", 0)
    models = []
    for frames in (0, 20):
        rig.write("model_offset", 0)
        for _ in range(frames):
            rig.resize(AT_RESET)
            rig.video(frame)
        models.append(rig.bench.read_many(REGISTERS["model_data"].address, 300).tolist())
    assert (rig.settle(), rig.read("refused_frames")) == ([], 20)
    assert models[0] == models[1]
    rig.write("run", 1)
    rig.video(frame)
    assert rig.settle() == good


@vip_only
def test_a_new_size_waits_for_the_frame_in_flight(rig):
    rig.sink.stall = 0.9
    stories = [story(size) for size in (Size(21, 17), Size(17, 21), Size(17, 16))]
    for frame in (frame for frames in stories for frame in frames):
        rig.control(Size.of(frame))
        rig.video(frame)
    assert rig.settle() == [packet for frames in stories for packet in rig.packets(classes(frames))]


@vip_only
def test_other_packets_and_short_control_packets_change_nothing(rig):
    frame, good = rig.trained(Size(21, 16))
    for kind in range(1, 15):
        rig.send(rig.header(kind) + bytes([0, 15] * kind), end=kind % 2)
        rig.video(frame)
    for nibbles in range(9):
        rig.control(Size(32, 32), nibbles=nibbles)
        rig.video(frame)
    rig.control(Size(21, 16), nibbles=29)
    rig.video(b"")
    rig.video(frame)
    assert rig.settle() == good * 24


LEGAL = [AT_RESET, Size(16, 16), Size(22, 17)]
ILLEGAL = [Size(0, 16), Size(15, 16), Size(16, 15), Size(129, 16), Size(0x1013, 16)]
PACKETS = st.fixed_dictionaries(
    {
        "kind": st.sampled_from([0, 0, 0, 15, 15]) | st.integers(0, 15),
        "start": st.sampled_from([True, True, True, False]),
        "end": st.sampled_from([True, True, False]),
        "size": st.sampled_from(3 * LEGAL + ILLEGAL),  # These three are for a control packet,
        "interlacing": st.just(3) | st.integers(0, 15),
        "nibbles": st.just(9) | st.integers(0, 29),
        "frames": st.sampled_from([0, 1, 1, 2]),  # and these for any other.
        "extra": st.just(0) | st.integers(-25, 25),
    }
)


@vip_only
@settings(derandomize=True, deadline=None, max_examples=100)
@given(packets=st.lists(PACKETS, max_size=12), pauses=st.tuples(*[st.sampled_from([0, 0.5])] * 2))
def test_any_packets_at_all_are_accounted_for_and_the_next_good_frame_is_exact(
    build, packets, pauses
):
    rig = build
    rig.source.idle, rig.sink.stall = pauses
    rig.resize(LEGAL[1])
    rig.video(bytes(256))  # So that training starts again.
    rig.settle()
    frame, good = rig.trained(AT_RESET)
    before = rig.read("damaged_frames"), rig.read("refused_frames")

    size, second_field, ended, videos = AT_RESET, False, True, []
    for packet in packets:
        kind, start, end = packet["kind"], packet["start"] or not ended, packet["end"]
        if kind == 15:
            digits = "{size.width:04x}{size.height:04x}{interlacing:x}".format_map(packet)
            body = bytes(int(digit, 16) for digit in (digits + "0" * 20)[: packet["nibbles"]])
            if start and len(body) >= 9:
                size, second_field = packet["size"], packet["interlacing"] >= 12
        else:
            whole = size.width * size.height if size in LEGAL else 20
            body = rig.rng.bytes(max(packet["frames"] * whole + packet["extra"], 0))
            if start and kind == 0 and body and not second_field:
                videos.append((size, end and len(body) == whole))
        rig.send(rig.header(kind) + body, start, end)
        ended = end
    rig.resize(AT_RESET)
    rig.video(frame)

    out, taken = rig.settle(), [(size, whole) for size, whole in videos if size in LEGAL]
    blanks = [np.zeros(size.shape, np.uint8) for size, _ in taken]
    assert list(map(len, out)) == list(map(len, rig.packets(blanks) + good))
    assert out[::2] == rig.packets([*blanks, frame])[::2]  # The control packets.
    assert rig.read("damaged_frames") - before[0] == sum(not whole for _, whole in taken)
    assert rig.read("refused_frames") - before[1] == len(videos) - len(taken)
    if all(size == AT_RESET for size, _ in videos):
        assert out[-2:] == good
    rig.trained(Size(21, 16))


@vip_only
def test_interlaced_video_is_segmented_by_its_first_fields(rig):
    frames = story(Size(20, 17))
    for index, frame in enumerate(frames):
        rig.control(Size(20, 17), 0b1000 | index % 4)
        rig.video(frame)
        rig.control(Size(20, 16), 0b1100 | index % 4)
        rig.video(frame[1:])
    assert rig.settle() == rig.packets(classes(frames))


@vip_only
def test_a_stump_of_a_frame_does_not_take_the_size_that_follows_it(rig):
    """The second field's size would start a training."""
    frame, good = rig.trained(Size(20, 17))
    rig.video(frame)
    rig.video(b"1")
    rig.control(Size(20, 16), 0b1100)
    rig.video(frame[1:])
    rig.control(Size(20, 17), 0b1000)
    rig.video(frame)
    packets = rig.settle()
    assert list(map(len, packets)) == list(map(len, good * 3))
    assert packets[-2:] == good


@vip_only
def test_a_control_packet_overrules_the_cpu(rig):
    frame, _ = rig.trained(AT_RESET)
    rig.write("height", 40)
    rig.video(frame)
    assert rig.settle() == rig.packets([np.zeros_like(frame)])
    assert (rig.read("height"), rig.read("damaged_frames")) == (AT_RESET.height, 0)
