"""Packets on a board's serial port.

A packet is its bytes and their CRC-32, low byte first, framed as in SLIP (RFC 1055). The PC sends
a request and waits for the reply. A request with the same sequence number as the one before it is
not carried out again: the board repeats its reply.
"""

from enum import IntEnum

from .beats import result_fields
from .fields import Fields, total_bits

DEFAULT_BAUD = 921_600

END, ESCAPE = 0xC0, 0xDB
ESCAPED = {END: 0xDC, ESCAPE: 0xDD}

BUFFER_BYTES = 512  # Holds a whole request, or a reply's payload.
CRC_BYTES = 4


class Operation(IntEnum):
    OPEN = 1  # Takes the core from camera, pattern and CPU, and puts it as it was built.
    CLOSE = 2  # Puts it as it was built, and gives it back.
    READ = 3  # Each byte is an address. The reply has four bytes for each.
    WRITE = 4  # Each five bytes are an address and a value.
    EXCHANGE = 5  # Each byte is a grey pixel. The reply has a `RUN` in each byte.
    EXCHANGE_COLOUR = 6  # The same, with two bytes to a pixel: luma, then chroma.


REQUEST: Fields = {
    "sequence": 8,
    "operation": 4,
    "first": 1,  # Marks the first pixel of an EXCHANGE,
    "last": 1,  # and its last.
    "reply": 2,  # Zero.
}
REPLY: Fields = {
    "request": 14,  # Echoed.
    "open": 1,  # If not, the board was reset or its button pressed, and the rest means nothing.
    "reply": 1,  # One, so that an echo is not taken for a reply.
    "taken": 16,  # Bytes of the request's payload that were used. The rest may be sent again.
}
RUN: Fields = {"beat": total_bits(result_fields(lanes=1)), "repeats": 2}

REQUEST_BYTES, REPLY_BYTES = total_bits(REQUEST) // 8, total_bits(REPLY) // 8
MOST_PAYLOAD = BUFFER_BYTES - REQUEST_BYTES - CRC_BYTES
