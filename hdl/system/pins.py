"""The system's pins. Each is at the level of the wire: a name that ends in `_n` is active low."""

from amaranth.lib import data, wiring
from amaranth.lib.wiring import In, Out

PICTURE_PINS = wiring.Signature({"data": In(8), "href": In(1), "vsync": In(1)})
SETUP_PINS = wiring.Signature(
    {
        "reset_n": Out(1),
        "sioc": Out(1, init=1),
        "siod": In(1, init=1),  # Open drain: it needs a pull-up.
        "siod_low": Out(1),  # Drive SIOD to 0; else let it go.
    }
)
CAMERA_PINS = wiring.Signature({**PICTURE_PINS.members, **SETUP_PINS.members})

VGA_PINS = wiring.Signature(
    {
        **dict.fromkeys(("r", "g", "b"), Out(8)),  # A narrower DAC takes the top bits.
        **dict.fromkeys(("hsync_n", "vsync_n"), Out(1, init=1)),
        "blank_n": Out(1),
    }
)

UART_PINS = wiring.Signature({"rx": In(1, init=1), "tx": Out(1, init=1)})

LEDS = data.StructLayout(
    {
        "passed": 1,  # The self-check has passed,
        "failed": 1,  # or failed.
        "heartbeat": 1,  # Changes every 16 frames.
        "trained": 1,  # The core has a model.
        "camera": 1,  # A camera has answered.
        "foreground": 1,  # The last frame had some.
        "alarm_or_host": 1,  # The CPU has an alarm, or a PC has taken the core from it.
        "lost": 1,  # A camera frame was lost since the last restart, or a line of the screen.
    }
)
"""From LED 0 up, the most useful first."""
