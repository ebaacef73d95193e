"""The handshake rules of AXI (Arm IHI 0022, A3), and the proofs of the three kinds of port."""

from amaranth.hdl import Cat, Mux, Signal

from bgseg.hdl.core import Core
from bgseg.hdl.frontend.axi.lite import OKAY, SLVERR, LiteBridge
from bgseg.hdl.frontend.axi.memory import PENDING_WRITES, MemoryBridge
from bgseg.hdl.frontend.top import FrontEnd
from bgseg.hdl.lib.memory_port import MemoryPort
from bgseg.hdl.lib.pipeline import stage
from bgseg.spec.ports import Ports
from proofs.avalon import Avalon
from proofs.proof import Proof


def channel(m, port, name, sender):
    """`sender` is `Proof.check` or `Proof.assume`. Gives the clocks on which a transfer happens."""
    handshake = valid, ready = [getattr(port, name + role) for role in ("valid", "ready")]
    roles = [role for role in port.signature.members if role.startswith(name)]
    pins = (getattr(port, role) for role in roles)
    payload = Cat(pin for pin in pins if not any(pin is each for each in handshake))
    stalled = stage(m, valid & ~ready, reset=True)
    sender(f"{name} is held", ~stalled | (valid & (payload == stage(m, payload))))
    return valid & ready


def video(config):
    """The whole front end, whatever the core and `core_reset` do."""
    design = FrontEnd(config, Ports("axis", memory="avalon"))
    p = Proof(design, depth=2, cut=[Core])
    moves = channel(p.m, design.dout, "t", p.check)
    offered = stage(p.m, design._core.o.valid, reset=True)
    p.check("tvalid does not wait for tready", ~offered | design.dout.tvalid)
    stalled = stage(p.m, design.dout.tvalid & ~design.dout.tready & design.core_reset, reset=True)
    p.cover("a beat outlasts a core reset", stalled & moves)
    return p


def registers():
    design = LiteBridge()
    p = Proof(design, depth=3)
    m, port, bus = p.m, design.port, design.bus
    aw, w, ar = (channel(m, port, name, p.assume) for name in ("aw", "w", "ar"))
    b, r = (channel(m, port, name, p.check) for name in ("b", "r"))

    owes_b, owes_r, served = Signal(), Signal(), Signal()
    address, word, strobes = Signal.like(bus.address), Signal(32), Signal(4)
    asking = bus.read | bus.write
    m.d.sync += [owes_b.eq(aw | (owes_b & ~b)), owes_r.eq(ar | (owes_r & ~r))]
    with m.If(aw | ar):
        m.d.sync += [address.eq(Mux(aw, port.awaddr, port.araddr)[2:]), served.eq(0)]
        m.d.sync += [word.eq(port.wdata), strobes.eq(port.wstrb)]
    with m.If(asking & ~bus.waitrequest):
        m.d.sync += served.eq(1)
    with m.If(bus.read & ~bus.waitrequest):
        m.d.sync += word.eq(bus.readdata)

    whole = strobes.all()
    p.check("address and data go together", aw == w)
    p.check("one access at a time", aw + ar + owes_b + owes_r <= 1)
    p.check("no response before its request", (owes_b | ~port.bvalid) & (owes_r | ~port.rvalid))
    p.check("each read is made once", bus.read == owes_r & ~served)
    p.check("each whole write is made once", bus.write == owes_b & whole & ~served)
    p.check("it is the access asked for", ~asking | (bus.address == address))
    p.check("the word is written", ~bus.write | (bus.writedata == word))
    p.check("the word is returned", ~port.rvalid | (port.rdata == word) & (port.rresp == OKAY))
    p.check("rvalid does not wait for rready", port.rvalid == owes_r & served)
    p.check("bvalid does not wait for bready", port.bvalid == owes_b & (served | ~whole))
    expected = Mux(whole | (strobes == 0), OKAY, SLVERR)
    p.check("a partial write is an error", ~owes_b | (port.bresp == expected))
    wanted = (port.arvalid | (port.awvalid & port.wvalid)) & ~(aw | ar | owes_b | owes_r)
    p.check("a request is taken at once", (aw | ar) == stage(m, wanted, reset=True))

    p.invariant(design.busy == aw | ar | owes_b | owes_r)
    p.invariant((port.awready == aw) & (port.arready == ar))
    p.cover("a write is refused", b & (port.bresp == SLVERR))
    p.cover("a read waits for rready", r & stage(m, port.rvalid, reset=True))
    return p


def memory(data_width, max_burst):
    """That each channel keeps its order is proved of its skid buffer."""
    host = MemoryPort(data_width=data_width, memory_bytes=1 << 16, max_burst=max_burst)
    design = MemoryBridge(host)
    p = Proof(design, depth=5)
    m, port, host = p.m, design.port, design.host
    rules = Avalon(m, host, host=p.assume, agent=lambda *_: None, aligned=True)
    for name in ("aw", "w", "ar"):
        channel(m, port, name, p.check)

    word_bytes = data_width // 8
    for name in ("aw", "ar"):
        valid, address, length = (getattr(port, name + role) for role in ("valid", "addr", "len"))
        p.check(f"{name} stays within 4 KB", ~valid | (address[:12] + length * word_bytes < 4096))
        buffer = getattr(design, name)
        for there, request in ((buffer.o.valid, buffer.o.payload), (buffer.parked, buffer.spare)):
            request = buffer.o.payload.shape()(Cat(request))
            p.invariant(~there | request.single | (request.address % (max_burst * word_bytes) == 0))

    writes, reads = host.write & ~host.waitrequest, host.read & ~host.waitrequest
    begins = writes & (rules.unwritten == 0)
    left = Mux(rules.unwritten == 0, host.burstcount, rules.unwritten)
    for buffer, happens in ((design.aw, begins), (design.ar, reads), (design.w, writes)):
        p.check("each request is queued once", (buffer.i.valid & buffer.i.ready) == happens)
        p.check("valid does not wait for ready", buffer.o.valid | ~stage(m, happens, reset=True))
    p.check("wlast ends each burst", ~writes | (design.w.i.payload[-1] == (left == 1)))
    p.invariant((design.first == (rules.unwritten == 0)) & (rules.unwritten < max_burst))
    p.invariant((design.position + rules.unwritten) % max_burst == 0)

    owed, single = Signal(8), Signal()  # Responses, and whether one is for a single word.
    m.d.sync += owed.eq(owed + begins - port.bvalid)
    m.d.sync += single.eq((begins & (host.burstcount == 1)) | (single & (owed != port.bvalid)))
    p.assume("only responses that are owed", ~port.bvalid | (owed != 0))
    p.check("a write is pending until it is answered", design.responses.pending | (owed == 0))
    p.check("nothing passes a single write", ~single | host.waitrequest)
    p.check("it keeps to its issuing capability", owed <= PENDING_WRITES)
    failed = stage(m, port.bvalid & port.bresp[1], reset=True)
    p.check("a failed write is told in time", ~failed | design.responses.errors.any())
    p.check("it is told before the end", ~failed | design.responses.pending)
    p.invariant(owed == design.unanswered + design.begun - design.answered)
    p.invariant(~single | (design.alone & (owed != 0)))
    p.cover("data go before their address", port.wvalid & port.wready & port.wlast & ~port.awready)
    p.cover("a write fails", failed)
    return p
