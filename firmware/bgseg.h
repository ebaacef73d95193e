/* The driver of the bgseg core, for Nios II, Nios V or any other CPU: see bgseg_port.h.
 * Use each core from one thread. Its interrupt handler may call none of these. */
#ifndef BGSEG_H
#define BGSEG_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "bgseg_port.h"
#include "bgseg_regs.h"

#ifdef __cplusplus
extern "C" {
#endif

enum bgseg_status {
    BGSEG_OK,
    BGSEG_NO_CORE,
    BGSEG_WRONG_VERSION,
    BGSEG_WRONG_MODEL,
    BGSEG_BAD_SETTING,
    BGSEG_BAD_SIZE,
    BGSEG_BAD_WINDOW,
    BGSEG_STUCK,
    BGSEG_NO_FRAME,
    BGSEG_TORN_FRAME,
    BGSEG_UNTRAINED,
    BGSEG_TRANSFER_FAILED,
    BGSEG_FOREIGN_SAVE,
    BGSEG_CORRUPT_SAVE
};

/* One line: the cause and the cure. */
const char *bgseg_explain(enum bgseg_status status);

/* Devices */

typedef void bgseg_handler(void *context, uint32_t events);

struct bgseg {
    const char *name;
    uintptr_t base;
    enum bgseg_status status; /* Of bgseg_init. Unless it is BGSEG_OK, call nothing else. */
    /* The rest is the driver's. */
    struct bgseg *next;
    bool has_interrupt;
    volatile uint32_t events;
    bgseg_handler *handler;
    void *context;
    uint32_t frame_read, frame_spent;
};

/* Intel's HAL calls these for each core, before main. Without it, call bgseg_init yourself. */
#define BGSEG_INSTANCE(name, device) static struct bgseg device
#define BGSEG_INIT(name, device) \
    bgseg_init(&device, name##_NAME, name##_BASE, name##_IRQ_INTERRUPT_CONTROLLER_ID, name##_IRQ)

/* Checks the core's identity and masks its interrupt, but leaves it running as it was.
 * `irq` is -1 if the interrupt is not connected. */
enum bgseg_status bgseg_init(struct bgseg *core, const char *name, uintptr_t base, int controller,
                             int irq);

/* The core of that name, such as "/dev/bgseg_0", or the first for NULL. NULL if there is none. */
struct bgseg *bgseg_open(const char *name);

/* Any register, by name: BGSEG_READ(core, FRAMES), BGSEG_READ_FIELD(core, STATUS, TRAINED). */
#define BGSEG_READ(core, reg) BGSEG_PORT_READ((core)->base, BGSEG_##reg##_REG)
#define BGSEG_WRITE(core, reg, value) BGSEG_PORT_WRITE((core)->base, BGSEG_##reg##_REG, (value))
#define BGSEG_FIELD(word, field) (((word) & BGSEG_##field##_MSK) >> BGSEG_##field##_OFST)
#define BGSEG_READ_FIELD(core, reg, field) \
    BGSEG_FIELD(BGSEG_PORT_READ((core)->base, BGSEG_##reg##_REG), reg##_##field)

/* Control. What is refused changes nothing. */

struct bgseg_settings {
    uint32_t model; /* BGSEG_MODEL_... Another model's settings are 0. */
#define BGSEG_MEMBER(member, reg) uint32_t member;
    BGSEG_FOR_EACH_SETTING(BGSEG_MEMBER)
#undef BGSEG_MEMBER
};

/* Each setting applies from the next frame or the next training. */
enum bgseg_status bgseg_configure(struct bgseg *core, const struct bgseg_settings *settings);
void bgseg_get_settings(struct bgseg *core, struct bgseg_settings *settings);

/* A change of size or of window starts a training. */
enum bgseg_status bgseg_set_size(struct bgseg *core, uint32_t width, uint32_t height);

/* Keeps the model within `bytes` from `offset` on the core's memory port. Both are whole pages. */
enum bgseg_status bgseg_set_window(struct bgseg *core, uint32_t offset, uint32_t bytes);

/* The model runs on blocks this wide and high: 1, 2 or 4. Results are in the frame's own pixels. */
uint32_t bgseg_binning(struct bgseg *core);

/* The words that a line of the model takes in the core's memory, for frames of this width. */
uint32_t bgseg_line_pitch(struct bgseg *core, uint32_t width);

/* The smallest window for frames of this size. */
uint32_t bgseg_window_bytes(struct bgseg *core, uint32_t width, uint32_t height);

/* Writes `count` words of the zone map from word `index`, of BGSEG_ZONE_WORDS. They apply from the
 * next frame. The register `zone_data` says what a word holds. */
void bgseg_write_zones(struct bgseg *core, uint32_t index, const uint32_t *words, uint32_t count);

/* Forgets the model once the frame under way is done. BGSEG_EVENTS_TRAINED_MSK tells the end. */
void bgseg_train(struct bgseg *core);

/* While frozen, a trained core classifies without changing its model. */
void bgseg_freeze(struct bgseg *core, bool frozen);

/* Refuses new frames, and waits for the one under way. If its pixels have stopped coming, it is
 * ended as damaged. On failure the core runs as before. */
enum bgseg_status bgseg_stop(struct bgseg *core);
void bgseg_start(struct bgseg *core);

/* Events, as BGSEG_EVENTS_..._MSK */

/* Chooses the events to report. `handler` may be NULL; it runs in the interrupt, if any. */
void bgseg_watch(struct bgseg *core, uint32_t events, bgseg_handler *handler, void *context);

/* The watched events since the last call. Without an interrupt, this polls the core. */
uint32_t bgseg_take_events(struct bgseg *core);

/* Frames */

struct bgseg_blob {
    uint16_t x0, y0, x1, y1; /* Inclusive. */
    uint32_t area;
    int32_t edges;         /* Above 0 for a thing put down, below 0 for a thing taken away. */
    uint64_t sum_x, sum_y; /* Over `area`, these are the centroid. */
};

struct bgseg_frame {
    uint32_t number; /* From 1 at reset. It wraps. */
    uint32_t missed; /* Frames between the last one read and this. */
    uint32_t blobs;
    uint32_t lost_blobs; /* The core's queue had no room for them. */
    bool classified;     /* False during training. */
    bool damaged;
    bool scene_change;
    uint32_t detail;   /* The model's pixels that have a clear step in luma. */
    uint32_t luma_sum; /* Over the model's pixels. */
};

/* Begins to read the latest frame, unless it has been read: then this gives BGSEG_NO_FRAME. */
enum bgseg_status bgseg_begin_frame(struct bgseg *core, struct bgseg_frame *frame);

/* Call it up to `frame.blobs` times. */
void bgseg_next_blob(struct bgseg *core, struct bgseg_blob *blob);

/* Gives BGSEG_TORN_FRAME if another frame has ended since the beginning. Then discard all that was
 * read; both frames count as missed. */
enum bgseg_status bgseg_end_frame(struct bgseg *core, const struct bgseg_frame *frame);

/* The model. Frames are refused while it is moved. */

/* Stores or fetches the next `bytes`, at most BGSEG_PIECE_BYTES. Returns false if it cannot. */
typedef bool bgseg_transfer(void *context, void *piece, size_t bytes);
#define BGSEG_PIECE_BYTES 128u

uint32_t bgseg_saved_bytes(struct bgseg *core);
enum bgseg_status bgseg_save(struct bgseg *core, bgseg_transfer *store, void *context);

/* The core must have the model, frame size, binning and cell of the save; lanes and window may
 * differ. A save of version 1 is converted to any binning and cell.
 * A save that proves short or corrupt after its header has cost the old model: the core trains. */
enum bgseg_status bgseg_restore(struct bgseg *core, bgseg_transfer *fetch, void *context);

#ifdef __cplusplus
}
#endif

#endif
