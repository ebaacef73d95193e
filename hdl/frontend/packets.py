"""Packets of pixels, as every video port has them inside the front end."""

from collections.abc import Callable
from typing import Any

from amaranth.hdl import Cat, Module, Value
from amaranth.lib import data, stream

from .. import layouts


def packet_beat(lanes: int, bits: int, *, packed: bool = True) -> data.StructLayout:
    """The earliest pixel is lowest. `empty` counts the unused ones of a packet's last beat.

    Unless frames are `packed` across lines, the start is a frame's and the end is a line's.
    """
    return data.StructLayout(
        {
            "data": layouts.per_lane(bits, lanes),
            "startofpacket": 1,
            "endofpacket": 1,
            "empty": range(lanes if packed else 1),
        }
    )


def packets(lanes: int, bits: int) -> stream.Signature:
    return stream.Signature(packet_beat(lanes, bits))


def recoded(m: Module, source: Any, recode: Callable[[Any], Any]) -> Any:
    """The stream `source`, with logic applied to each of its pixels."""
    pixels = [Value.cast(recode(pixel)) for pixel in source.p.data]
    members = {**source.p.shape().members, "data": layouts.per_lane(len(pixels[0]), len(pixels))}
    beats: Any = stream.Signature(data.StructLayout(members)).create(path=("recoded",))
    m.d.comb += [
        beats.valid.eq(source.valid),
        source.ready.eq(beats.ready),
        beats.p.data.eq(Cat(pixels)),
        *(beats.p[name].eq(source.p[name]) for name in members if name != "data"),
    ]
    return beats
