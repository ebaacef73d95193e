/* Follows blobs from frame to frame, and finds what was left or taken.
 * C99, integers only, no heap. golden/tracker gives identical results. */
#ifndef BGSEG_TRACKER_H
#define BGSEG_TRACKER_H

#include <stdbool.h>
#include <stdint.h>

#define TRACKER_MAX_BLOBS 128
#define TRACKER_MAX_TRACKS 32
#define TRACKER_MAX_ZONES 8
#define TRACKER_ZONE_ROWS 32 /* Of the core's zone map, each of this many words: */
#define TRACKER_ROW_WORDS 8

/* Inclusive. */
typedef struct {
    int16_t x0, y0, x1, y1;
} tracker_box;

/* As the core gives it, inside the frame. The centroid sums are not needed. */
typedef struct {
    tracker_box box;
    int32_t area;
    int32_t edges; /* Signed. */
} tracker_blob;

/* `Site` in Python. Times are in frames. */
typedef struct {
    int32_t binning; /* The core's. */
    int32_t second;  /* At least 4. */
    int32_t unattended;
    int32_t hold; /* How long anything is kept from being absorbed. */
    bool needs_carrier;
    int32_t zone_count; /* With none, and no `watched`, the whole frame is watched. */
    int32_t ignore_zone_count;
    tracker_box zones[TRACKER_MAX_ZONES];
    tracker_box ignore_zones[TRACKER_MAX_ZONES];
    /* What was drawn in tiles for frames of one size, or NULL. */
    const uint8_t *watched; /* A bit a tile, row by row, from bit 0. */
    const uint32_t *drawn;  /* The words of a zone map. */
} tracker_settings;

/* spec/tracks.py explains these. */
typedef enum { TRACKER_MOVING, TRACKER_STATIC, TRACKER_UNATTENDED, TRACKER_REMOVED } tracker_state;
typedef enum {
    TRACKER_EVENT_NONE,
    TRACKER_EVENT_UNATTENDED,
    TRACKER_EVENT_REMOVED,
    TRACKER_EVENT_RECLAIMED
} tracker_event;
typedef enum {
    TRACKER_WAIT_NOTHING,
    TRACKER_WAIT_CARRIER,
    TRACKER_WAIT_SIZE,
    TRACKER_WAIT_ZONE,
    TRACKER_WAIT_OUTLINE,
    TRACKER_WAIT_VIEW,
    TRACKER_WAIT_SOLITUDE,
    TRACKER_WAIT_TIME
} tracker_wait;
typedef enum {
    TRACKER_SEEING,
    TRACKER_COVERED,
    TRACKER_DAZZLED,
    TRACKER_FROZEN,
    TRACKER_FLOODED
} tracker_blindness;

typedef struct {
    int32_t id; /* From 1, in order of appearance. */
    tracker_box box;
    int32_t area;
    int32_t rest_frames; /* Since it last moved. */
    uint8_t state;       /* A tracker_state. */
    uint8_t event;       /* A tracker_event, in the one frame that first finds it. */
    uint8_t waiting_for; /* A tracker_wait. */
    bool alarm;          /* The event is that it is unattended, or removed. */
} tracker_object;

/* Private. golden/tracker/track.py explains the fields. */
typedef struct {
    tracker_box box, anchor, origin;
    int32_t area, outline, stir, id, owner, placed, age, rest, unseen, missing, alone, left;
    const tracker_blob *pick; /* Only while blobs are being matched. */
    int16_t speed[2], stature;
    bool walker, announced;
    uint8_t reported;
} tracker_track;

/* Private. What a track asks of the zone map, in tiles. */
typedef struct {
    uint8_t code, x0, y0, x1, y1;
} tracker_claim;

/* About 4 KB: make it static. */
typedef struct {
    /* The results of the last update. */
    tracker_object objects[TRACKER_MAX_TRACKS];
    int object_count;
    int untracked_blobs; /* For want of room. */
    uint32_t claimed_rows; /* A bit for each row of the zone map that it holds or absorbs in. */

    /* Private. */
    const tracker_settings *settings;
    tracker_box frame;
    int32_t pixels, grid_pixels, last_id, age, elapsed, recovery, foreground;
    int32_t usual_detail, timer, doubt, same, quiet;
    uint32_t detail, luma_sum;
    int16_t last_pixel[2]; /* That the model has, in x and y. */
    uint8_t tile_shift[2], blindness;
    bool is_dark;
    tracker_track tracks[TRACKER_MAX_TRACKS], *end;
    tracker_claim claims[TRACKER_MAX_TRACKS], *claims_end;
} tracker;

/* Forgets everything. `settings` is not copied, and may be changed between updates. */
void tracker_init(tracker *self, const tracker_settings *settings, int width, int height);

/* Takes a frame's blobs, of which any past TRACKER_MAX_BLOBS are passed over. `elapsed` is the
 * number of frames since the last update: 1 if none was missed. Returns `object_count`. */
int tracker_update(tracker *self, const tracker_blob *blobs, int blob_count, bool scene_change,
                   uint32_t elapsed);

/* Why the camera cannot see, from the core's sums for the frame of the last update. */
tracker_blindness tracker_check_view(tracker *self, uint32_t detail, uint32_t luma_sum,
                                     uint32_t elapsed);

/* A row of the zone map, with the user's zones and what the last update asks for. */
void tracker_zone_row(const tracker *self, int row, uint32_t words[TRACKER_ROW_WORDS]);

#endif
