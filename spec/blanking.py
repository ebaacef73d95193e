"""Standard video's blanking, from CTA-861 and VESA's DMT."""

from .frames import Size

_TOTALS = {
    (640, 480): (800, 525),
    (720, 480): (858, 525),
    (720, 576): (864, 625),
    (800, 600): (1056, 628),
    (1024, 768): (1344, 806),
    (1280, 720): (1650, 750),
    (1280, 1024): (1688, 1066),
    (1920, 1080): (2200, 1125),
    (1920, 1200): (2080, 1235),
    (3840, 2160): (4400, 2250),
    (4096, 2160): (4400, 2250),
}
_FULL_HD = (1920, 1080)


def with_blanking(size: Size) -> Size:
    """A size that has no standard gets the proportions of 1920x1080."""
    if size in _TOTALS:
        return Size(*_TOTALS[size])
    sides = zip(size, _TOTALS[_FULL_HD], _FULL_HD, strict=True)
    return Size(*(-(-side * total // active) for side, total, active in sides))
