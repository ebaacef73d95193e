"""What the core asks of a background model in hardware."""

from amaranth.hdl import Module
from amaranth.lib.wiring import In, Out

from ...spec.passes import PROGRESS, Pass
from .. import layouts
from ..config import CoreConfig
from ..lib.component import Component
from ..lib.pipeline import flow


class Model(Component):
    """Base class of the models. Takes a frame's beats with any gaps, and cannot be stalled.

    `pass_`, `sample`, `geometry`, `settings` and `state` are steady from at least 8 clocks before
    `start` until after `done`, so they may be registered again. `start` is a pulse, at least 4
    clocks before the first beat.

    `retune` pulses when the settings of a training may have changed: as one begins, and as a model
    is loaded. Within 4 clocks `ready` may fall, to hold back later frames.

    In every pass, each beat in gives one verdict, and each beat of words one beat of new words, in
    order. The core ignores words that the pass does not write, and blanks verdicts of a pass that
    does not classify. A model that lags its input by lines or beats flushes itself after the last
    beat, taking a step on each clock that `room` is high.

    A verdict's `pixels` are those that came in, in every pass.

    `latency` bounds the beats that may still come out, on either output, once beats in and `room`
    have stopped.

    `done` falls the clock after `start`. It rises when the flush is over and `next_state` and
    `scene_change` are valid. The core keeps those unless the frame is damaged, and `next_state`
    only if the pass writes.
    """

    reads_zones = True  # If not, `zone` on its input is zero.

    def __init__(self, config: CoreConfig) -> None:
        self.config = config
        state = layouts.struct(config.format.state)
        super().__init__(
            {
                "i": In(flow(layouts.model_input(config))),  # Pixels, with their words from memory.
                # Verdicts: classes, with the pixels and the background.
                "o": Out(flow(layouts.verdict(config))),
                "words": Out(flow(layouts.words(config))),  # To be written back.
                "room": In(1),
                "retune": In(1),
                "ready": Out(1, init=1),
                "start": In(1),
                "done": Out(1),
                "pass_": In(Pass),
                "sample": In(PROGRESS["samples"]),  # Training samples taken before this frame.
                "geometry": In(layouts.geometry(config)),
                "settings": In(layouts.settings(config)),
                "state": In(state),  # The `next_state` of the last frame that wrote.
                "next_state": Out(state),
                "scene_change": Out(1),
                # Valid with `done`: keep `next_state`, but not the words of this frame.
                "discard": Out(1),
            }
        )

    def elaborate(self, platform: object) -> Module:
        raise NotImplementedError
