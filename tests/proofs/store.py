"""The DMA is a legal Avalon host, has room for what it reads, and stays inside the model."""

from amaranth.hdl import Array, Const, Mux, Signal
from amaranth.utils import exact_log2

from bgseg.hdl.dma import gearbox
from bgseg.hdl.dma.model_dma import ModelDma
from bgseg.hdl.dma.transfer import beat_widths
from bgseg.hdl.lib.pipeline import stage
from bgseg.hdl.lib.ram import Ram
from proofs.addresses import check_addresses
from proofs.avalon import Avalon
from proofs.inside import word_at
from proofs.orders import Orders, job_fits
from proofs.proof import Proof
from proofs.streams import fifo_contents
from proofs.values import wrap
from proofs.words import check_words, check_write_queue


def store(config, latency=1, *, words=True):
    """Following the `words` takes the solver longer than all the rest."""
    design = ModelDma(config, latency=latency)
    p = Proof(design, depth=6, cut=[Ram])
    m, port, arbiter = p.m, design.port, p.design.arbiter
    orders = Orders(m, design, config, owner=p.assume, keeper=p.check)
    stored = fifo_contents(p, arbiter.requests, arbiter.LATENCY + 1, producer=p.check)
    asked = Asked(p, config)
    _job_invariants(p, config, orders, asked)
    _room(p, config, orders, asked.due)
    check_addresses(p, orders, stored)

    p.next_stage(depth=1)
    bus = Avalon(m, port, host=p.check, agent=p.assume, aligned=True)
    expected = asked.due > arbiter.replies.valid
    p.lemma("only read data that are due", ~port.readdatavalid | expected)
    quiet = ~port.read & ~port.write & (bus.unwritten == 0) & (bus.owed == 0)
    p.check("a job ends with the port quiet", quiet | ~(design.finish | orders.recovered))
    _queue_invariants(p, config, bus, asked, stored)

    both_ways = orders.descriptor.read.active & orders.descriptor.write.active
    p.cover("a job that reads and writes ends", design.finish & both_ways)
    p.cover("read data outlive a reset", ~design.ready & port.readdatavalid & (bus.owed > 1))
    polite = check_write_queue(p, config, latency)
    if words:
        check_words(p, config, orders, polite)
    return p


def _in_order(p, config, valid, request, unwritten):
    """Of a request with `unwritten` words left of a write burst. Returns what is left after it."""
    between_frames = p.design.between_frames
    writes_burst = valid & request.write & ~request.single
    aligned = request.address[: exact_log2(config.burst_bytes // 2)] == 0
    with p.m.If(valid):
        p.invariant(request.single | aligned & ~between_frames)
        p.invariant(request.write | (request.single == between_frames))
        p.invariant(writes_burst | (unwritten == 0))
    return (unwritten - writes_burst)[: exact_log2(config.burst_words)]


class Asked:
    """What the arbiter has asked for: the words `unwritten` of a burst at its queue's entrance, the
    reads `coming` to that queue, and the read words `due`.
    """

    def __init__(self, p, config):
        m, arbiter, words = p.m, p.design.arbiter, config.burst_words
        entrance = arbiter.requests.i

        def on_the_way(asking):
            return sum(asking := stage(m, asking, reset=True) for _ in range(arbiter.LATENCY))

        self.unwritten = Signal(range(words))
        m.d.sync += self.unwritten.eq(
            _in_order(p, config, entrance.valid, entrance.p, self.unwritten)
        )
        taken = Mux(arbiter.writing, words - 2 - arbiter.words_left, 0)
        p.invariant((taken >= 0) & (taken < words))
        p.invariant(wrap(self.unwritten + taken - on_the_way(arbiter.take), self.unwritten) == 0)

        self.reads = arbiter.reader.grant | arbiter.cpu.grant & ~arbiter.cpu.writes
        self.coming, self.due = on_the_way(self.reads), Signal(16)
        size = Mux(p.design.between_frames, 1, words)
        m.d.sync += self.due.eq(self.due + Mux(self.reads, size, 0) - arbiter.replies.valid)
        p.invariant(self.due >= arbiter.replies.valid)
        p.invariant(
            (entrance.valid & ~entrance.p.write)
            == stage(m, self.reads, arbiter.LATENCY, reset=True)
        )


def _job_invariants(p, config, orders, asked):
    m, c, job = p.m, p.design, orders.descriptor
    arbiter, reader, writer = c.arbiter, c.reader, c.writer
    p.invariant(orders.running == (~c.between_frames & ~c.cancelled))
    p.invariant(orders.cpu_waits == (arbiter.cpu_waits & ~c.cancelled))
    p.invariant(arbiter.writing + reader.request.grant + c.cpu.grant <= 1)
    p.invariant(~orders.complete | orders.running & c.done)
    in_hand = ~arbiter.requests.empty | arbiter.requests.i.valid | (asked.due != 0) | asked.reads
    with m.If(c.between_frames):
        p.invariant(asked.due == arbiter.cpu_waits)
        p.invariant(
            ~arbiter.writing & ~reader.request.grant & ~reader.request.valid & ~writer.request.valid
        )
    with m.Else():
        p.invariant(job_fits(job, config) & (c.buffers == job.buffers))
        p.invariant(~arbiter.cpu_waits & ~c.cpu.grant)
        for client, transfer, chosen in (
            (reader, job.read, reader.request.grant),
            (writer, job.write, arbiter.writing),
        ):
            last = job.last_beat >> exact_log2(config.burst_bytes * 8 // config.beat_bits)
            asks = chosen | client.request.valid & ~c.cancelled
            p.invariant(
                ~(asks | ~client.finished) | (client.request.burst <= last >> transfer.narrow)
            )
            p.invariant(~asks | transfer.active & (~client.finished | c.cancelled))
    with m.If(orders.complete | c.cancelled & c.done | orders.recovered):
        p.invariant(~in_hand & (asked.unwritten == 0))


def _queue_invariants(p, config, bus, asked, stored):
    """Each request in the queue has two notes: what is left of a write burst before it, and the
    reads among it and all behind it.
    """
    m, arbiter, queue = p.m, p.design.arbiter, p.design.arbiter.requests

    depth, new_read = queue.beats.depth, queue.i.valid & ~queue.i.p.write
    unwritten = Array(Signal.like(asked.unwritten) for _ in range(depth))
    to_read = Array(Signal(range(depth + 1)) for _ in range(depth))
    for place in range(depth):
        used, following = Signal(), (place + 1) % depth
        filled = queue.i.valid & (queue.tail_address == place)
        m.d.sync += used.eq(filled | used & ~(queue.fetch & (queue.head_address == place)))
        ahead = wrap(place - queue.head_address, queue.head_address)
        p.invariant(used == (ahead < stored))

        request = queue.o.payload.shape()(
            word_at(p.fragment, queue.beats, Const(place, range(depth)))
        )
        left, reads = _in_order(p, config, used, request, unwritten[place]), ~request.write
        last = queue.tail_address == following
        with m.If(used):
            p.invariant(left == Mux(last, asked.unwritten, unwritten[following]))
            p.invariant(to_read[place] == reads + Mux(last, 0, to_read[following]))
            p.invariant(to_read[place] <= wrap(queue.tail_address - following, ahead) + 1)
            m.d.sync += to_read[place].eq(to_read[place] + new_read)
        with m.Else():
            m.d.sync += [unwritten[place].eq(asked.unwritten), to_read[place].eq(new_read)]

    left = _in_order(p, config, queue.o.valid, queue.o.payload, bus.unwritten)
    reads = queue.o.valid & ~queue.o.p.write
    p.invariant(left == Mux(stored, unwritten[queue.head_address], asked.unwritten))
    p.invariant(bus.unwritten < config.burst_words)

    waiting = Signal(range(2 * depth))  # Reads that the port has yet to take.
    m.d.sync += waiting.eq(waiting + asked.reads - (reads & queue.o.ready))
    p.invariant(waiting == asked.coming + reads + Mux(stored, to_read[queue.head_address], 0))
    words = Mux(p.design.between_frames, waiting, waiting * config.burst_words)
    p.invariant(asked.due == words + bus.owed + arbiter.replies.valid)


def _room(p, config, orders, due):
    """Counted in memory words: taken <= put in <= asked for <= taken + capacity."""
    m, reader = p.m, p.design.reader
    queue, transfer = reader.gearbox, orders.descriptor.read
    put, taken = queue.put_position, queue.take_position
    widths = beat_widths(config)
    most = queue.entry_bits // widths[-1]
    per_entry = queue.entry_bits // config.memory_width
    capacity = gearbox.ENTRIES * per_entry
    asked = reader.asked * config.burst_words
    level, entries = wrap(queue.filled - queue.emptied, queue.filled), gearbox.ENTRIES
    p.check("read data have room", ~(queue.stored & orders.running) | (level < entries))
    p.cover("the read queue is full", orders.running & transfer.active & (level == entries))

    with m.If(~p.design.between_frames):
        p.invariant((due == wrap(asked - put, put)) & (due <= capacity))
        p.invariant(transfer.active | (asked == 0) & (put == 0))
    with m.If(orders.running & transfer.active):
        promised = wrap(asked - queue.emptied * per_entry, put)
        chosen = (reader.request.valid | reader.request.grant) * config.burst_words
        p.invariant((due <= promised) & (promised + chosen <= capacity))
        wide = ~transfer.narrow & (len(widths) - 1)
        beats = reader.beats + 1 + reader.gain
        p.invariant(reader.beats >= -1)
        p.invariant(beats << wide == wrap(queue.filled * most - taken, taken))
        p.invariant(beats << wide <= gearbox.ENTRIES * most)
