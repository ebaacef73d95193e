"""Decides what the core is fed."""

from typing import Any

from amaranth.hdl import Cat, Module, Signal
from amaranth.lib import data
from amaranth.lib.wiring import In, Out

from ...spec.pattern import CHECKED_STEPS
from ..lib.component import Component
from ..lib.pipeline import stage
from ..lib.timer import every
from .camera.camera import CAMERA_CONTROL
from .config import SystemConfig
from .pattern import PATTERN_CONTROL
from .register_sequencer import SEQUENCER_CONTROL
from .serial.bridge import SESSION

SOURCES = data.StructLayout({"camera": 1, "pattern": 1, "host": 1})


class Supervisor(Component):
    """The state machine that chooses the core's source: a PC, else the camera, else the pattern.

    The core trains afresh after reset, the button, the start or end of a PC's session, and the end
    of the pattern.
    """

    button: Signal  # A pulse for each press.
    pattern_wanted: Signal  # A pulse from a PC, which asks for one frame of the pattern.
    pattern_served: Signal  # A pulse once that frame's CRC is ready.
    frame_out: Signal  # A pulse with a frame's last result.
    finished: Signal  # A pulse after that, once the core is idle.
    disturbed: Signal  # A CPU has interfered, so the self-test gives no verdict.
    passed: Signal  # The self-test's verdict.
    failed: Signal  # It stays high until the button is pressed.

    def __init__(self, config: SystemConfig) -> None:
        self._config = config
        super().__init__(
            {
                "session": In(SESSION),  # From the serial bridge.
                "camera": Out(CAMERA_CONTROL),  # Starts the camera, and tells whether there is one.
                "pattern": Out(PATTERN_CONTROL),  # Runs the test pattern.
                "sequencer": Out(SEQUENCER_CONTROL),  # Accesses the core's registers.
                "source": Out(SOURCES),  # To the multiplexer.
                **dict.fromkeys(("button", "pattern_wanted", "frame_out", "disturbed"), In(1)),
                **dict.fromkeys(("pattern_served", "finished", "passed", "failed"), Out(1)),
            }
        )

    def elaborate(self, platform: object) -> Module:
        m = Module()
        config, session, camera = self._config, self.session, self.camera
        pattern, sequencer, source = self.pattern, self.sequencer, self.source
        interrupted = Signal()
        used_by_host = Signal()
        wanted = Signal()
        frame_due = Signal()
        draining = Signal()
        step = Signal(range(config.pattern_steps + 1))
        add_crc = Signal()
        pulses = (
            sequencer.retrain,
            sequencer.inspect,
            sequencer.poll,
            pattern.start,
            pattern.rewind,
        )
        m.d.sync += Cat(*pulses, pattern.advance, session.ready, self.pattern_served, add_crc).eq(0)

        with m.FSM():
            with m.State("stop"):
                m.d.sync += [source.eq(0), camera.restart.eq(1), interrupted.eq(0)]
                m.d.sync += [sequencer.retrain.eq(1), sequencer.restoring.eq(used_by_host)]
                m.d.sync += used_by_host.eq(0)
                m.next = "retrain"
            with m.State("retrain"), m.If(sequencer.done):
                m.d.sync += sequencer.restoring.eq(0)
                m.next = "choose"
            with m.State("choose"):
                m.d.sync += pattern.rewind.eq(1)
                with m.If(interrupted):
                    m.next = "stop"
                with m.Elif(session.open):
                    m.d.sync += session.ready.eq(1)
                    m.next = "watch"
                with m.Elif(~camera.restart & camera.absent):
                    m.next = "pace"
                with m.Elif(~camera.restart & camera.locked):
                    m.d.sync += source.camera.eq(1)
                    m.next = "watch"
                with m.Elif(~camera.absent & ~camera.locked):
                    m.d.sync += camera.restart.eq(0)

            with m.State("watch"):
                m.d.sync += [source.host.eq(session.open), source.pattern.eq(0)]
                with m.If(interrupted):
                    m.next = "stop"
                with m.Elif(wanted):
                    m.next = "start"
                with m.Elif(draining):
                    m.d.sync += sequencer.poll.eq(1)
                    m.next = "poll"
            with m.State("poll"), m.If(sequencer.done):
                m.next = "watch"

            with m.State("pace"):
                with m.If(interrupted):
                    m.next = "stop"
                with m.Elif(frame_due):
                    m.next = "start"
            with m.State("start"):
                m.d.sync += [source.host.eq(0), source.pattern.eq(1), pattern.start.eq(1)]
                m.d.sync += frame_due.eq(0)
                m.next = "frame"
            with m.State("frame"), m.If(pattern.sent):
                m.d.sync += sequencer.inspect.eq(1)
                m.next = "inspect"
            with m.State("inspect"), m.If(sequencer.done):
                m.d.sync += pattern.advance.eq(sequencer.trained)
                with m.If(wanted):
                    m.d.sync += [self.pattern_served.eq(1), wanted.eq(0)]
                    m.next = "watch"
                with m.Else():
                    m.d.sync += add_crc.eq(~used_by_host)
                    m.next = "pace"

        with m.If(pattern.rewind):
            m.d.sync += step.eq(0)
        with m.Elif(add_crc & pattern.advance):
            m.d.sync += step.eq(step + 1)
        pattern_over = stage(m, step == config.pattern_steps)
        with m.If(
            self.button
            | session.opens
            | session.closes
            | stage(m, add_crc, 2, reset=True) & pattern_over
        ):
            m.d.sync += interrupted.eq(1)
        with m.If(every(m, round(config.clock_mhz * 1e6 / config.frame_rate))):
            m.d.sync += frame_due.eq(1)

        m.d.sync += session.open.eq((session.open | session.opens) & ~session.closes & ~self.button)
        with m.If(session.open):
            m.d.sync += used_by_host.eq(1)
        with m.If(self.pattern_wanted):
            m.d.sync += wanted.eq(1)
        with m.Elif(wanted & ~session.open):  # The bridge must not be left waiting.
            m.d.sync += [self.pattern_served.eq(1), wanted.eq(0)]

        drained = draining & sequencer.done & ~sequencer.busy
        m.d.sync += [draining.eq(self.frame_out | draining & ~drained), self.finished.eq(drained)]
        self._check(
            m, add_crc, compare=stage(m, add_crc, 2, reset=True) & stage(m, step == CHECKED_STEPS)
        )
        return m

    def _check(self, m: Module, add_crc: Signal, *, compare: Any) -> None:
        """The self-test: a signature of the pattern's CRCs, valid only for the built settings."""
        signature = Signal(32)
        invalid = Signal()
        with m.If(self.pattern.rewind):
            m.d.sync += [signature.eq(0), invalid.eq(0)]
        with m.Elif(add_crc):
            m.d.sync += signature.eq(signature.rotate_left(1) ^ self.sequencer.crc)
        with m.If(self.sequencer.altered | self.disturbed):
            m.d.sync += invalid.eq(1)

        right = stage(m, signature == self._config.signature)
        with m.If(self.button):
            m.d.sync += [self.passed.eq(0), self.failed.eq(0)]
        with m.Elif(compare & ~invalid):
            m.d.sync += [self.passed.eq(right & ~self.failed), self.failed.eq(self.failed | ~right)]
