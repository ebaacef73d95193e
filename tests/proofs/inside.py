"""Reaches a design's registers by name, so that the RTL needs no proof code."""

import sys
from collections import defaultdict

from amaranth.hdl import Const, Elaboratable, Fragment, MemoryInstance, Signal
from amaranth.hdl._xfrm import TransformedElaboratable


def elaborate(design):
    """Returns the design's fragment, and its `Inside`."""
    variables = defaultdict(dict)

    def record(frame, event, _):
        if event == "return" and frame.f_globals["__name__"].startswith("bgseg.hdl"):
            variables[id(frame.f_locals.get("self"))].update(frame.f_locals)

    sys.setprofile(record)
    try:
        fragment = Fragment.get(design, None)
    finally:
        sys.setprofile(None)
    return fragment, Inside(design, fragment, variables)


class Inside:
    """`inside.x` is what the component's source calls `x` or `self.x`; for a part, its `Inside`.

    These are Python's names, because many registers have none in the netlist.
    """

    def __init__(self, component, fragment, variables):
        self._component, self._fragment, self._variables = component, fragment, variables

    def __getattr__(self, name):
        own = self._variables[id(self._component)]
        found = own[name] if name in own else getattr(self._component, name)
        if isinstance(found, TransformedElaboratable):  # Under a ResetInserter.
            found = found._elaboratable_
        if isinstance(found, Elaboratable):
            return Inside(found, self._fragment, self._variables)
        return found

    def in_state(self, *names):
        """Of the component's state machine. It is never in a state that its build leaves out."""
        fsm = self.m._generated["fsm"]
        return fsm._data["signal"].matches(
            *(code for name, code in fsm.encoding.items() if name in names)
        )

    def word_at(self, address):
        """Of a memory, as it stands."""
        word = Signal(self.shape)
        [memory] = (part for part in _memories(self._fragment) if part._data is self.data)
        memory.read_port(domain="comb", addr=address, data=word, en=Const(1), transparent_for=())
        return word


def _memories(fragment):
    if isinstance(fragment, MemoryInstance):
        yield fragment
    for part, *_ in fragment.subfragments:
        yield from _memories(part)
