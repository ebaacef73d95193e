"""The tracker's geometry: sums, differences and comparisons of boxes."""

from ...spec.tracks import Box


def quotient(a: int, b: int) -> int:
    """Rounded towards zero, as in C."""
    return a // b if a >= 0 else -(-a // b)


def between(value: int, a: int, b: int) -> int:
    return max(min(a, b), min(value, max(a, b)))


def gap(a: Box, b: Box) -> int:
    """Zero or less if they overlap."""
    return max(a.x0 - b.x1, b.x0 - a.x1, a.y0 - b.y1, b.y0 - a.y1)


def overhang(inner: Box, outer: Box) -> int:
    """Zero or less if `inner` is inside."""
    return max(outer.x0 - inner.x0, inner.x1 - outer.x1, outer.y0 - inner.y0, inner.y1 - outer.y1)


def stride(a: Box, b: Box, frame: Box) -> int:
    """How far two opposite edges have gone one way. One at the frame's cannot be seen to move."""
    longest = 0
    for low, high in (0, 2), (1, 3):
        far = b[high] - a[high]
        near = b[low] - a[low] if b[low] else far
        longest = max(longest, abs(between(0, near, near if b[high] == frame[high] else far)))
    return longest


def union(a: Box, b: Box) -> Box:
    return Box(min(a.x0, b.x0), min(a.y0, b.y0), max(a.x1, b.x1), max(a.y1, b.y1))


def is_above(a: Box, b: Box) -> bool:
    """Or below: they share half the columns of the narrower, and make an upright whole."""
    both = union(a, b)
    shared = a.width + b.width - both.width
    return 2 * shared >= min(a.width, b.width) and both.width <= both.height


def is_short(box: Box, stature: int) -> bool:
    """Well short of somebody so tall, not shaped like them, and not legs at the frame's top."""
    is_upright = 2 * box.height >= 5 * box.width and 3 * box.height >= stature
    is_torso = 2 * box.height >= max(3 * box.width, stature)
    return 16 * box.height <= 9 * stature and not (is_upright or is_torso) and box.y0 > 0


def moved_within(box: Box, dx: int, dy: int, outer: Box) -> Box:
    """Moved as nearly by (dx, dy) as keeps it inside `outer`, or around it if it is larger."""
    dx = between(dx, outer.x0 - box.x0, outer.x1 - box.x1)
    dy = between(dy, outer.y0 - box.y0, outer.y1 - box.y1)
    return Box(box.x0 + dx, box.y0 + dy, box.x1 + dx, box.y1 + dy)
