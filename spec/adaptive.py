"""What the adaptive model stores, and its fixed constants. docs/adaptive.md derives them."""

from .fields import Fields, total_bits
from .memory import MemoryLayout
from .passes import ModelFormat

CELLS = (2, 8)
"""The pixels of a line that may share a word. The first is the default."""

SHARED: Fields = {
    "cb": 7,  # The background's colour, in steps of two levels. Zero: it is not known yet.
    "cr": 7,
    "chroma_deviation": 4,  # Twice the cell's usual distance from that colour.
    "deviation": 8,  # Twice its pixels' usual distance from the background, in grey levels.
    "streak": 3,  # Frames in a row that any of its pixels has been in the mask. It saturates.
    "age": 6,  # The same, in ticks of the hold timer.
    "doubt": 5,  # Frames in a row that it has looked like a ghost.
}
"""A word starts with the fields that a cell's pixels share. A grey core writes zero as colour."""

OWN: Fields = {
    "mean": 10,  # In quarter grey levels. Level x is 4x + 2, so dropping two bits rounds.
    "masked": 1,  # It was in the last frame's mask.
}
"""Then come each pixel's own, leftmost first. Those past the end of a line are zero."""

STATE: Fields = {
    "frame": 7,  # Counts the frames learnt from, for the dither.
    "hold_timer": 14,  # Frames since the last tick.
    "light": 3,  # The light moved by 2 ** (light - 1) grey levels. Zero: it did not.
    "darker": 1,  # The direction of its last move.
    "jumped": 1,  # Much of the frame did not fit the model.
    "settling": 5,  # Frames of fast learning that remain.
    "recovery": 6,  # Frames of lenient ghost tests that remain.
    "changes": 2,  # Scene changes in a row, up to CONFIRMING_FRAMES.
    "gain_shift": 3,  # The background under objects moves by itself >> this. Zero: it stays.
    "gain_falls": 1,
    "drift": 30,  # Signed: how far the rest of the background has moved ahead of that.
}

# Training.
SEED_DEVIATION = 8
EARLY_SAMPLES = 8
EARLY_SLEW, LATE_SLEW = 4, 1  # The most that one sample moves the background, in pairs of levels.

# The score.
# The threshold rises with the background's level up to these, for a darker or a brighter pixel.
DARKER_LIMIT, BRIGHTER_LIMIT = 136, 96
# And by so many eighths of the deviation, plus so many eighths of a level. Grey has less to score
# with, so it can allow less for much noise.
NOISE_EIGHTHS = {"colour": (5, 0), "grey": (4, 8)}
CHROMA_THRESHOLD = 5
SETTLING_SLACK = 4  # What colour is allowed besides, while the model settles.

# The mask.
RADIUS_Y, RADIUS_X = 3, 2  # Of the window that votes.
STEADY = 7  # The streak of a cell that is taken to lie under an object.
EDGE_BONUS = 30  # What a steady pixel lacks in votes on an object's straight edge.
RIM_VOTES = 3  # A pixel of the mask is shown only with so many votes to spare,
NOISY_RIM_LIMIT = 63  # and more for its deviation, up to this one.

# Shadows.
SHADOW_RADIUS_X = 7
SHADOW_TEXTURE, SHADOW_TINT, SHADOW_DEVIATION = 5, 6, 64  # The most that a shadow may show.
OUTLINE_DEPTH, FLAT_STEP = 12, 12  # In grey levels.
SHARP_BALLOT, SURE_BALLOTS = 8, 40
OBJECT_AGE = 2  # From this age on, a cell cannot be shadow,
OBJECT_DOUBT = 2  # nor can one with this much doubt.

# Absorbing.
HOLD_TICKS = 63
HELD_AGE = 32  # A held cell ages no further, so that a lapse in holding does not absorb it.
GHOST_DOUBT = 31
FAINT_EDGE = 4  # So much of an edge in the model may be an object's fringe, slowly learnt.
GHOST_REACH = 16  # How far left a run's verdict spreads in a frame, in pixels.

# Light.
SAMPLE_SPACING = 8  # Every such column is sampled. A multiple of every lane count and cell.
LIGHT_LEVELS = 5  # Steps of 1, 2, 4, 8 and 16 grey levels.
SCENE_CHANGE_LEVEL = 4  # A step of 8.
CONFIRMING_FRAMES = 2  # So many scene changes in a row are dropped before one is followed.
FOLLOW_QUARTERS = 16  # Per grey level of step.
COVERED_QUARTERS = 32  # A masked pixel this far from its background hides it.
GAIN_SHIFTS = (2, 4, 6)
SETTLING_FRAMES, RECOVERY_FRAMES = 16, 63
# For so long after the light fell, or rose, a brighter pixel counts half.
TOLERANT_FRAMES = {"darker": 4, "brighter": 8}
FAST_FPS = 45  # Above this rate, counts of frames that stand for a time advance every other frame.

# Learning, as right shifts.
FAST_SHIFT, SLOW_SHIFTS, DEVIATION_SHIFT, CHROMA_DEVIATION_SHIFT = 2, (4, 5, 6, 7), 5, 6


def adaptive_format(cell: int) -> ModelFormat:
    used = total_bits(SHARED) + cell * total_bits(OWN)
    layout = MemoryLayout(1 << (used - 1).bit_length(), cell)
    return ModelFormat("adaptive", training=layout, trained=layout, learns=True, state=STATE)
