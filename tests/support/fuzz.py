"""Damage for the parsers' fuzz tests."""


def edited(data, edits):
    """Each edit is a place, a length to cut and bytes to put there. Places wrap round."""
    data = bytearray(data)
    for place, length, new in edits:
        start = place % (len(data) + 1)
        data[start : start + length] = new
    return bytes(data)
