"""The registers of a board's system: one set for the serial port and one for the CPU.

Each finds its set above the core's own registers.
"""

from .registers import ADDRESS_BITS, Access, Field, Register

SYSTEM_VERSION = 2
SYSTEM_BASE = 1 << ADDRESS_BITS

_REGISTERS = (
    Register(
        "system",
        0,
        Access.READ,
        "What was fixed when the system was generated.",
        (
            Field("version", 8, "Of these registers, the packets and the test pattern."),
            Field("clock_khz", 20, "Of the core and the SDRAM."),
        ),
    ),
    Register(
        "sdram",
        1,
        Access.READ,
        "The chip, or the chips side by side.",
        (
            Field("data_width", 8, "Data pins."),
            Field("column_bits", 8, "Address pins that choose a column."),
            Field("row_bits", 8, "Address pins that choose a row."),
        ),
    ),
    Register(
        "pattern_crc",
        2,
        Access.READ,
        "A read sends the test pattern's next frame through the core, and gives `last_frame_crc`.",
        (Field("value", 32, "The CRC."),),
    ),
)
SYSTEM_REGISTERS = {register.name: register for register in _REGISTERS}

_CPU_REGISTERS = (
    Register(
        "alarm_x",
        0,
        Access.STORE,
        "The columns of a box to outline in red, inclusive.",
        (Field("x0", 16, "Left."), Field("x1", 16, "Right.")),
    ),
    Register(
        "alarm_y",
        1,
        Access.STORE,
        "Its rows. A write adds the box to the next list.",
        (Field("y0", 16, "Top."), Field("y1", 16, "Bottom.")),
    ),
    Register(
        "alarm",
        2,
        Access.STORE,
        "A write puts that list on the screen, and begins an empty one.",
        (Field("value", 1, "Lights the LED."),),
    ),
    Register(
        "text",
        3,
        Access.STORE,
        "A write sends a byte to the serial port.",
        (Field("value", 8, "The byte."),),
    ),
    Register(
        "text_room",
        4,
        Access.READ,
        "How many bytes may be written to `text`.",
        (Field("value", 1, "0 while the last byte waits, as it does while a PC has the core."),),
    ),
)
CPU_REGISTERS = {register.name: register for register in _CPU_REGISTERS}

RISCV_REGISTERS_ADDRESS = 1 << 31
"""Of the core's first register, in bytes, for the RISC-V CPU. Its RAM starts at 0."""
