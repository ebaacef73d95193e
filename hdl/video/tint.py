"""Shows a pixel's class in the pixel itself."""

from typing import Any

from amaranth.hdl import Cat, Mux, Value

from ...spec.colours import NATIVE, TINTS, Colours
from ...spec.frames import PixelClass


def tinted(pixel: Any, class_: Any, odd: Any, colours: Colours = NATIVE) -> Value:
    """Logic without registers, for a pixel of 8 or 16 bits whose column is `odd` or not.

    In colour, foreground and shadow keep their luma and take the chroma of `TINTS`. In grey,
    foreground goes half of the way to white, and shadow half of the way to black.
    """
    luma, chroma = pixel[:8], pixel[8:]
    if len(chroma):
        for kind, (cb, cr) in TINTS.items():
            chroma = Mux(class_ == kind, Mux(odd, cr, cb), chroma)
        return Cat(luma, chroma)
    black, white, _ = colours.levels
    foreground, shadow = class_ == PixelClass.FOREGROUND, class_ == PixelClass.SHADOW
    return Mux(foreground | shadow, luma[1:] + Mux(foreground, white // 2, black // 2), luma)[:8]
