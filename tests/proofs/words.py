"""The write queue never overflows, and the DMA moves each word to its own place and back.

These are stages of the proof in store.py. A frame's words are counted in halves of 16 bits.
"""

from amaranth.hdl import Cat, Mux, Signal
from amaranth.utils import exact_log2

from bgseg.hdl.dma import gearbox
from bgseg.hdl.dma.transfer import beat_widths
from bgseg.hdl.lib.pipeline import stage
from bgseg.hdl.lib.ram import Ram
from bgseg.spec.registers import PAGE_BYTES
from proofs.inside import word_at
from proofs.values import throughout, wrap


def _for_each_job(p, like, value, init=0):
    """A register that starts again, as the reader and the writer do."""
    register = Signal(like, init=init)
    p.m.d.sync += register.eq(Mux(p.design.between_frames, init, value(register)))
    return register


def check_write_queue(p, config, latency):
    """Returns whether the model has so far sent no more than `latency` beats without `room`."""
    p.next_stage(depth=5)
    dma, arbiter, writer = p.design, p.design.arbiter, p.design.writer
    queue, comes, entries = writer.gearbox, dma.new_words.valid, gearbox.ENTRIES
    late = _for_each_job(p, range(latency + 2), lambda n: Mux(dma.room, 0, n + comes))
    too_late = comes & ~dma.room & (late >= latency)
    polite = _for_each_job(p, 1, lambda so_far: so_far & ~too_late, init=1)

    level = wrap(queue.filled - queue.emptied, queue.filled)
    taken = Mux(arbiter.writing, config.burst_words - 2 - arbiter.words_left, 0)
    bursts = queue.filled[exact_log2(config.burst_bytes * 8 // queue.entry_bits) :]
    gathered = bursts != wrap(writer.request.burst, bursts)
    parts = queue.entry_bits // beat_widths(config)[-1]
    inside = wrap(queue.put_position - queue.emptied * parts, queue.put_position)
    with p.m.If(polite):
        p.check("the write queue never overflows", ~queue.stored | (level < entries))
        p.check("only stored words are written", ~arbiter.take | (level != 0))
        p.cover("the model uses all its latency", (late == latency) & (level > entries // 2))
        p.invariant((late <= latency) & (level * parts <= inside))
        p.invariant(inside + queue.put * parts < (entries - 1 - latency + late) * parts)
        p.invariant(~(arbiter.writing | writer.request.valid) | gathered)
    position = writer.request.burst * config.burst_words + taken
    p.invariant(queue.take_position == wrap(position, queue.take_position))
    return polite


def check_words(p, config, orders, polite):
    m, dma, job = p.m, p.design, orders.descriptor
    widths, word_bits = beat_widths(config), config.memory_width

    def beat_of(words, narrow):
        """Its halves, and how many there are."""
        lows = Cat(word[: len(word) // 2] for word in words)
        narrow = narrow & (len(widths) > 1)
        return Mux(narrow, lows, Cat(words)), Mux(narrow, widths[-1] // 16, widths[0] // 16)

    p.next_stage(depth=4)
    writes = orders.running & job.write.active & polite
    given, count = beat_of(dma.new_words.p, job.write.narrow)
    comes = dma.new_words.valid | dma.flush & dma.room  # Padding is zero.
    given = stage(m, Mux(dma.new_words.valid, given, 0))
    arriving = stage(m, comes & ~dma.between_frames, reset=True)
    into, out = (arriving, given, count), (dma.arbiter.take, dma.writer.data, word_bits // 16)
    _in_order(p, "the writer", dma.writer, writes, into, out)

    p.next_stage(depth=5)
    into = (
        stage(m, dma.port.readdatavalid, reset=True),
        stage(m, dma.port.readdata),
        word_bits // 16,
    )
    out = dma.take, *beat_of(dma.old_words, job.read.narrow)
    _in_order(p, "the reader", dma.reader, orders.running & job.read.active, into, out)

    p.next_stage(depth=5)
    _requests(p, config, orders)


def _in_order(p, name, client, live, into, out):
    """Follows every so many halves through a gearbox. Each end is a strobe, its data and their
    count of halves. The data out come `client.LATENCY` clocks after their strobe."""
    m, queue, ram = p.m, client.gearbox, client.gearbox.ram
    lane_bits = exact_log2(queue.entry_bits // 16)
    watched = p.constant(len(queue.filled) + lane_bits)
    lane, entry = watched[:lane_bits], watched[lane_bits:]

    def follow(strobe, count, position):
        done = _for_each_job(p, len(watched), lambda n: n + Mux(strobe, count, 0))
        aligned = done & (count - 1) == 0
        p.invariant(~live | aligned & (done == position << len(watched) - len(position)))
        offset = wrap(watched - done, watched)
        return done, strobe & (offset < count), offset[:lane_bits]

    put, enters, place = follow(into[0], into[2], queue.put_position)
    value = Signal(16)
    with m.If(enters):
        m.d.sync += value.eq(into[1].word_select(place, 16))

    taken, leaves, place = follow(out[0], out[2], queue.take_position)
    half = out[1].word_select(stage(m, place, client.LATENCY), 16)
    expected = stage(m, value, client.LATENCY)
    with m.If(throughout(m, live, client.LATENCY) & stage(m, leaves, client.LATENCY)):
        p.check(f"{name} keeps the order of words", half == expected)
        p.cover(f"{name} gives a word", half != 0)

    # All that is assumed of the RAM, which is cut out.
    address, kept = wrap(entry, ram.read_address), Signal(16)
    is_written = ram.write & (ram.write_address == address)
    with m.If(is_written):
        m.d.sync += kept.eq(ram.write_data.word_select(lane, 16))
    is_read = stage(m, (ram.read_address == address) & ~is_written, Ram.LATENCY, reset=True)
    answer = ram.read_data.word_select(lane, 16)
    p.assume("a RAM gives what it holds", ~is_read | (answer == stage(m, kept, Ram.LATENCY)))

    with m.If(live & (wrap(watched - taken, watched) < wrap(put - taken, watched))):
        in_ram = wrap(entry - queue.emptied, entry) < wrap(queue.filled - queue.emptied, entry)
        p.invariant(value == Mux(in_ram, kept, ram.write_data.word_select(lane, 16)))


def _requests(p, config, orders):
    """A job's nth burst is at the nth place of its buffer, and has the words that were taken for
    it. Every so many requests are followed to the port, by their number."""
    m, arbiter, port, buffers = p.m, p.design.arbiter, p.design.port, orders.descriptor.buffers
    queue, reader, writer = arbiter.requests, arbiter.reader, arbiter.writer
    reads = _for_each_job(p, len(reader.burst), lambda n: n + reader.grant)
    bits = exact_log2(config.burst_words)
    words = _for_each_job(p, bits + len(writer.burst), lambda n: n + arbiter.take)
    in_burst, writes = words[:bits], words[bits:]
    p.invariant((reads == reader.burst) & (writes == writer.burst))
    p.invariant(in_burst == wrap(p.design.writer.gearbox.take_position, in_burst))

    page = buffers.base_page + Mux(buffers.current ^ arbiter.take, buffers.size_pages, 0)
    page = stage(m, wrap(page, buffers.base_page))
    offset = stage(m, Mux(arbiter.take, writes, reads) * config.burst_bytes)
    address = stage(m, wrap(page * PAGE_BYTES + offset, port.address), arbiter.LATENCY - 1)
    is_write = stage(m, arbiter.take, arbiter.LATENCY)
    data = stage(m, Mux(stage(m, arbiter.take, arbiter.LATENCY - 1), p.design.writer.data, 0))
    is_burst = stage(m, orders.running & (arbiter.take | reader.grant), arbiter.LATENCY, reset=True)

    watched = p.constant(len(queue.head_address) + 1)
    entered, served = Signal.like(watched), Signal.like(watched)
    asks = port.read | port.write
    m.d.sync += [
        entered.eq(entered + queue.i.valid),
        served.eq(served + (asks & ~port.waitrequest)),
    ]
    followed, wanted = Signal(), Signal(1 + len(address) + len(data))
    with m.If(queue.i.valid & (entered == watched)):
        m.d.sync += [followed.eq(is_burst), wanted.eq(Cat(is_write, address, data))]
    with m.If(asks & (served == watched) & followed):
        found = Cat(port.write, port.address, Mux(port.write, port.writedata, 0))
        whole = (port.burstcount == config.burst_words) & port.byteenable.all()
        p.check("each burst has its own place and words", (found == wanted) & whole)
        p.cover("a word reaches the port", port.write & (port.writedata != 0))

    held, ahead = wrap(entered - served, watched), wrap(watched - served, watched)
    p.invariant(held == queue.stored + 1 + queue.o.valid)
    p.invariant(wrap(entered, queue.tail_address) == queue.tail_address)
    stored = word_at(p.fragment, queue.beats, wrap(watched, queue.head_address))
    request = queue.o.p.shape()(Mux(queue.o.valid & (ahead == 0), queue.o.payload, stored))
    found = Cat(request.write, request.address << 1, Mux(request.write, request.data, 0))
    p.invariant(~(followed & (ahead < held)) | (found == wanted) & ~request.single)
