"""Runs one frame at a time: latch, start, wait, commit."""

from amaranth.hdl import Module, Signal
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from ...spec.passes import Pass, Traffic
from ..config import CoreConfig
from ..dma.transfer import descriptor_layout
from ..lib.component import Component
from ..lib.pipeline import stage
from .geometry import plan_layout
from .pass_control import PassControl

_SETTLE = PassControl.LATENCY + 9  # From `latch` to `start`, as `Model` is promised.
_HEAD_START = 4  # From `start` to `admit`, likewise.


COMMANDS = wiring.Signature(
    {
        "run": Out(1),  # While low, frames are refused.
        "train": Out(1),  # A pulse: forget the model, after the frame under way.
        "resize": Out(1),  # A pulse: work out the geometry again, likewise.
        "reserve": Out(1),  # Asks that the next frame have the present size.
        "reserved": In(1),  # It will: `resize` waits until that frame is admitted or refused.
        "idle": In(1),  # No frame is under way, so `reserved` may rise.
    }
)
"""From the CSRs to the sequencer."""


class Sequencer(Component):
    """The core's main state machine. It also writes the DMA's descriptor for each frame."""

    waiting: Signal  # A frame is at the framer.
    ready: Signal  # The model and the DMA can start one.
    planned: Signal  # `plan` has been worked out.
    drained: Signal  # Every block has finished the frame.
    discard: Signal  # The model does not believe the frame, so the buffers do not swap.
    buffer: Signal  # Which of the two holds the model.
    # Pulses, in the order that they come.
    replan: Signal  # Work out `plan`.
    forget: Signal  # Start a training.
    refuse: Signal  # Drop the waiting frame.
    latch: Signal  # Or take the settings for it, and choose its pass.
    admit: Signal  # Let its pixels in.
    commit: Signal  # With `finish`, unless it is damaged.

    def __init__(self, config: CoreConfig) -> None:
        self._format = config.format
        inputs = ("waiting", "ready", "planned", "drained", "damaged", "discard")
        pulses = ("replan", "forget", "latch", "start", "admit", "refuse", "commit", "finish")
        super().__init__(
            {
                "commands": In(COMMANDS),
                **dict.fromkeys(inputs, In(1)),
                "pass_": In(Pass),
                "plan": In(plan_layout(config)),
                **dict.fromkeys(("busy", "buffer", *pulses), Out(1)),
                "descriptor": Out(descriptor_layout(config)),
            }
        )

    def elaborate(self, platform: object) -> Module:
        m = Module()
        commands, reserved = self.commands, self.commands.reserved
        self.must_plan = must_plan = Signal(init=1)
        self.must_forget = must_forget = Signal()
        for pulse in (self.replan, self.forget, self.latch, self.refuse, self.commit, self.finish):
            m.d.sync += pulse.eq(0)
        m.d.comb += [
            self.start.eq(stage(m, self.latch, _SETTLE, reset=True)),
            self.admit.eq(stage(m, self.start, _HEAD_START, reset=True)),
        ]
        self.willing = willing = stage(
            m, commands.run & ~self.plan.bad_size & ~self.plan.bad_window, reset=True
        )

        with m.FSM() as self.fsm:
            with m.State("idle"):
                with m.If(must_plan & ~reserved):
                    m.d.sync += [self.replan.eq(1), must_plan.eq(0), must_forget.eq(1)]
                    m.next = "plan"
                with m.Elif(must_forget):
                    m.d.sync += [self.forget.eq(1), must_forget.eq(0)]
                    m.next = "rest"
                with m.Elif(self.waiting & self.ready & ~self.refuse):
                    m.d.sync += [self.latch.eq(willing), self.refuse.eq(~willing), reserved.eq(0)]
                    with m.If(willing):
                        m.next = "prepare"
                with m.Elif(commands.reserve):
                    m.d.sync += reserved.eq(1)
            with m.State("plan"):
                with m.If(self.planned):
                    m.next = "idle"
            with m.State("prepare"):
                with m.If(self.admit):
                    m.next = "frame"
            with m.State("frame"):
                with m.If(self.drained):
                    m.d.sync += [self.finish.eq(1), self.commit.eq(~self.damaged)]
                    m.next = "rest"
            with m.State("rest"):
                with m.If(stage(m, self.finish | self.forget, PassControl.LATENCY, reset=True)):
                    m.next = "idle"

        with m.If(commands.resize):
            m.d.sync += must_plan.eq(1)
        with m.If(commands.train):
            m.d.sync += must_forget.eq(1)
        m.d.comb += commands.idle.eq(self.fsm.ongoing("idle"))
        m.d.sync += self.busy.eq(~commands.idle | must_plan | must_forget)

        self._describe_transfers(m)
        with m.If(self.commit & self.descriptor.write.active & ~self.discard):
            m.d.sync += self.buffer.eq(~self.buffer)
        return m

    def _describe_transfers(self, m: Module) -> None:
        plan, descriptor = self.plan, self.descriptor
        m.d.comb += [
            descriptor.last_beat.eq(plan.last_beat),
            descriptor.buffers.base_page.eq(plan.base_page),
            descriptor.buffers.size_pages.eq(plan.buffer_pages),
            descriptor.buffers.current.eq(self.buffer),
        ]
        full = self._format.buffer_bits
        for name in Traffic._fields:
            bits = {pass_: getattr(traffic, name) for pass_, traffic in self._format.passes.items()}
            for flag, widths in (("active", (full // 2, full)), ("narrow", (full // 2,))):
                if passes := [pass_ for pass_ in bits if bits[pass_] in widths]:
                    is_set = stage(m, self.pass_.matches(*passes), name=f"{name}_{flag}")
                    m.d.comb += descriptor[name][flag].eq(is_set)
