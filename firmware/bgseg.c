#include "bgseg.h"

/* Reads of `status` before giving up on a frame. Each takes 7 clocks or more: 0.28 s at 100 MHz. */
#ifndef BGSEG_PATIENCE
#define BGSEG_PATIENCE 4000000u
#endif

const char *bgseg_explain(enum bgseg_status status)
{
    switch (status) {
    case BGSEG_OK: return "no error";
    case BGSEG_NO_CORE: return "no core answers; check its base address, clock and reset";
    case BGSEG_WRONG_VERSION: return "core and driver differ in version; export both again";
    case BGSEG_WRONG_MODEL: return "the settings are for another model; export them again";
    case BGSEG_BAD_SETTING: return "a setting does not fit its register; see bgseg_regs.h";
    case BGSEG_BAD_SIZE: return "the frame size is past the core's limits or its window; change it";
    case BGSEG_BAD_WINDOW: return "the window must be whole pages of memory that hold a frame";
    case BGSEG_STUCK: return "the core cannot end its frame; check its output and its memory";
    case BGSEG_NO_FRAME: return "there is no new frame; wait for one";
    case BGSEG_TORN_FRAME: return "the next frame ended during the read; read sooner";
    case BGSEG_UNTRAINED: return "there is no model yet; wait for training to end";
    case BGSEG_TRANSFER_FAILED:
        return "the model was not moved whole; check its storage and the memory";
    case BGSEG_FOREIGN_SAVE: return "the save is for another version, build or size; train";
    case BGSEG_CORRUPT_SAVE: return "the save is corrupt; let the core train";
    }
    return "unknown status";
}

/* Devices */

static struct bgseg *cores;

static void enlist(struct bgseg *core)
{
    struct bgseg **link = &cores;
    while (*link && *link != core)
        link = &(*link)->next;
    if (!*link) {
        core->next = NULL;
        *link = core;
    }
}

static bool same_text(const char *a, const char *b)
{
    while (*a && *a == *b)
        a++, b++;
    return *a == *b;
}

struct bgseg *bgseg_open(const char *name)
{
    struct bgseg *core = cores;
    while (core && name && !same_text(core->name, name))
        core = core->next;
    return core;
}

static void collect_events(void *context)
{
    struct bgseg *core = context;
    uint32_t events = BGSEG_READ(core, EVENTS) & BGSEG_READ(core, INTERRUPT_ENABLE);
    if (!events)
        return;
    BGSEG_WRITE(core, EVENTS, events);
    core->events |= events;
    if (core->handler)
        core->handler(core->context, events);
}

enum bgseg_status bgseg_init(struct bgseg *core, const char *name, uintptr_t base, int controller,
                             int irq)
{
    core->name = name;
    core->base = base;
    enlist(core);
    if (BGSEG_READ(core, IDENTITY) != BGSEG_MAP_IDENTITY)
        return core->status = BGSEG_NO_CORE;
    if (BGSEG_READ(core, VERSION) != BGSEG_MAP_VERSION)
        return core->status = BGSEG_WRONG_VERSION;

    bgseg_watch(core, 0, NULL, NULL);
    /* An earlier program may have taken some of this frame's blobs. */
    core->frame_read = core->frame_spent = BGSEG_READ(core, FRAMES);
    core->has_interrupt = irq >= 0 && BGSEG_PORT_CONNECT(controller, irq, collect_events, core);
    return core->status = BGSEG_OK;
}

/* Events */

void bgseg_watch(struct bgseg *core, uint32_t events, bgseg_handler *handler, void *context)
{
    bgseg_port_state interrupts = BGSEG_PORT_LOCK();
    core->handler = handler;
    core->context = context;
    core->events &= events;
    BGSEG_WRITE(core, EVENTS, events & ~BGSEG_READ(core, INTERRUPT_ENABLE)); /* These are stale. */
    BGSEG_WRITE(core, INTERRUPT_ENABLE, events);
    BGSEG_PORT_UNLOCK(interrupts);
}

uint32_t bgseg_take_events(struct bgseg *core)
{
    if (!core->has_interrupt)
        collect_events(core);
    bgseg_port_state interrupts = BGSEG_PORT_LOCK();
    uint32_t events = core->events;
    core->events = 0;
    BGSEG_PORT_UNLOCK(interrupts);
    return events;
}

/* Control */

enum bgseg_status bgseg_configure(struct bgseg *core, const struct bgseg_settings *settings)
{
    if (settings->model != BGSEG_READ_FIELD(core, BUILD, MODEL))
        return BGSEG_WRONG_MODEL;
#define CHECK(member, reg) if (settings->member > reg##_MSK) return BGSEG_BAD_SETTING;
    BGSEG_FOR_EACH_SETTING(CHECK)
#define PUT(member, reg) BGSEG_PORT_WRITE(core->base, reg##_REG, settings->member);
    BGSEG_FOR_EACH_SETTING(PUT)
    return BGSEG_OK;
}

void bgseg_get_settings(struct bgseg *core, struct bgseg_settings *settings)
{
    settings->model = BGSEG_READ_FIELD(core, BUILD, MODEL);
#define GET(member, reg) settings->member = BGSEG_PORT_READ(core->base, reg##_REG);
    BGSEG_FOR_EACH_SETTING(GET)
}

void bgseg_train(struct bgseg *core)
{
    BGSEG_WRITE(core, COMMAND, BGSEG_COMMAND_TRAIN_MSK);
}

void bgseg_freeze(struct bgseg *core, bool frozen)
{
    BGSEG_WRITE(core, FREEZE, frozen);
}

static bool becomes_idle(struct bgseg *core)
{
    for (uint32_t polls = 0; polls < BGSEG_PATIENCE; polls++)
        if (!BGSEG_READ_FIELD(core, STATUS, BUSY))
            return true;
    return false;
}

enum bgseg_status bgseg_stop(struct bgseg *core)
{
    uint32_t running = BGSEG_READ(core, RUN);
    BGSEG_WRITE(core, RUN, 0);
    if (becomes_idle(core))
        return BGSEG_OK;
    BGSEG_WRITE(core, COMMAND, BGSEG_COMMAND_ABORT_MSK);
    if (becomes_idle(core))
        return BGSEG_OK;
    BGSEG_WRITE(core, RUN, running);
    return BGSEG_STUCK;
}

void bgseg_start(struct bgseg *core)
{
    BGSEG_WRITE(core, RUN, 1);
}

void bgseg_write_zones(struct bgseg *core, uint32_t index, const uint32_t *words, uint32_t count)
{
    BGSEG_WRITE(core, ZONE_INDEX, index);
    while (count--)
        BGSEG_WRITE(core, ZONE_DATA, *words++);
}

uint32_t bgseg_binning(struct bgseg *core)
{
    return 1u << BGSEG_READ_FIELD(core, BUILD, BINNING);
}

uint32_t bgseg_line_pitch(struct bgseg *core, uint32_t width)
{
    uint32_t build = BGSEG_READ(core, BUILD), cell = BGSEG_FIELD(build, BUILD_CELL);
    uint32_t spare = (BGSEG_FIELD(build, BUILD_LANES) - 1) | ((1u << cell) - 1);
    return (((width >> BGSEG_FIELD(build, BUILD_BINNING)) + spare) & ~spare) >> cell;
}

/* The core would flag a bad size or window too, but only after forgetting its model. */

uint32_t bgseg_window_bytes(struct bgseg *core, uint32_t width, uint32_t height)
{
    static const uint8_t word_bits[][4] = BGSEG_BUFFER_WORD_BITS;
    uint32_t build = BGSEG_READ(core, BUILD);
    uint32_t bits = word_bits[BGSEG_FIELD(build, BUILD_MODEL)][BGSEG_FIELD(build, BUILD_CELL)];
    uint32_t lines = height >> BGSEG_FIELD(build, BUILD_BINNING);
    uint32_t bytes = bgseg_line_pitch(core, width) * lines * (bits / 8);
    return 2 * ((bytes + BGSEG_PAGE_BYTES - 1) & ~(BGSEG_PAGE_BYTES - 1));
}

/* Writes two neighbouring registers so that no frame sees one without the other. */
static enum bgseg_status set_pair(struct bgseg *core, int reg, uint32_t first, uint32_t second)
{
    if (BGSEG_PORT_READ(core->base, reg) == first && BGSEG_PORT_READ(core->base, reg + 1) == second)
        return BGSEG_OK;
    uint32_t running = BGSEG_READ(core, RUN);
    enum bgseg_status status = bgseg_stop(core);
    if (status != BGSEG_OK)
        return status;
    BGSEG_PORT_WRITE(core->base, reg, first);
    BGSEG_PORT_WRITE(core->base, reg + 1, second);
    status = bgseg_stop(core); /* It is busy while it checks them. */
    BGSEG_WRITE(core, RUN, running);
    return status;
}

#if BGSEG_HEIGHT_REG != BGSEG_WIDTH_REG + 1 || BGSEG_BUFFER_PAGES_REG != BGSEG_BASE_PAGE_REG + 1
#error "set_pair needs neighbouring registers"
#endif

enum bgseg_status bgseg_set_size(struct bgseg *core, uint32_t width, uint32_t height)
{
    uint32_t binning = BGSEG_READ_FIELD(core, BUILD, BINNING);
    if (width >> binning < BGSEG_LEAST_WIDTH || width > BGSEG_READ_FIELD(core, BUILD, MAX_WIDTH) ||
        height >> binning < BGSEG_LEAST_HEIGHT || height > BGSEG_MOST_HEIGHT)
        return BGSEG_BAD_SIZE;
    uint32_t pages = bgseg_window_bytes(core, width, height) / BGSEG_PAGE_BYTES;
    if (pages / 2 > BGSEG_READ(core, BUFFER_PAGES))
        return BGSEG_BAD_SIZE;
    return set_pair(core, BGSEG_WIDTH_REG, width, height);
}

enum bgseg_status bgseg_set_window(struct bgseg *core, uint32_t offset, uint32_t bytes)
{
    uint32_t first = offset / BGSEG_PAGE_BYTES, pages = bytes / BGSEG_PAGE_BYTES;
    if ((offset | bytes) % BGSEG_PAGE_BYTES || first + pages > BGSEG_READ(core, MEMORY_PAGES) ||
        bytes < bgseg_window_bytes(core, BGSEG_READ(core, WIDTH), BGSEG_READ(core, HEIGHT)))
        return BGSEG_BAD_WINDOW;
    return set_pair(core, BGSEG_BASE_PAGE_REG, first, pages / 2);
}

/* Frames */

enum bgseg_status bgseg_begin_frame(struct bgseg *core, struct bgseg_frame *frame)
{
    frame->number = BGSEG_READ(core, FRAMES);
    if (frame->number == core->frame_spent)
        return BGSEG_NO_FRAME;
    uint32_t flags = BGSEG_READ(core, LAST_FRAME);
    frame->missed = frame->number - core->frame_read - 1;
    frame->blobs = BGSEG_READ(core, BLOBS_WAITING);
    frame->lost_blobs = BGSEG_READ(core, LAST_FRAME_LOST_BLOBS);
    frame->classified = BGSEG_FIELD(flags, LAST_FRAME_PASS) >= BGSEG_PASS_FINALISE;
    frame->damaged = BGSEG_FIELD(flags, LAST_FRAME_DAMAGED);
    frame->scene_change = BGSEG_FIELD(flags, LAST_FRAME_SCENE_CHANGE);
    frame->detail = BGSEG_READ(core, LAST_FRAME_DETAIL);
    frame->luma_sum = BGSEG_READ(core, LAST_FRAME_LUMA_SUM);
    return BGSEG_OK;
}

void bgseg_next_blob(struct bgseg *core, struct bgseg_blob *blob)
{
    const uint32_t sign = (BGSEG_BLOB_REST_EDGES_MSK >> BGSEG_BLOB_REST_EDGES_OFST) / 2 + 1;
    uint32_t x = BGSEG_READ(core, BLOB_X), y = BGSEG_READ(core, BLOB_Y);
    uint32_t rest = BGSEG_READ(core, BLOB_REST);
    blob->x0 = BGSEG_FIELD(x, BLOB_X_X0);
    blob->x1 = BGSEG_FIELD(x, BLOB_X_X1);
    blob->y0 = BGSEG_FIELD(y, BLOB_Y_Y0);
    blob->y1 = BGSEG_FIELD(y, BLOB_Y_Y1);
    blob->area = BGSEG_READ(core, BLOB_AREA);
    blob->edges = (int32_t)(BGSEG_FIELD(rest, BLOB_REST_EDGES) ^ sign) - (int32_t)sign;
    blob->sum_x = (uint64_t)BGSEG_FIELD(rest, BLOB_REST_SUM_X) << 32 | BGSEG_READ(core, BLOB_SUM_X);
    blob->sum_y = (uint64_t)BGSEG_FIELD(rest, BLOB_REST_SUM_Y) << 32 | BGSEG_READ(core, BLOB_SUM_Y);
    BGSEG_WRITE(core, COMMAND, BGSEG_COMMAND_NEXT_BLOB_MSK);
}

enum bgseg_status bgseg_end_frame(struct bgseg *core, const struct bgseg_frame *frame)
{
    /* If the queue was replaced meanwhile, some of the new frame's blobs may be gone as well. */
    core->frame_spent = BGSEG_READ(core, FRAMES);
    if (core->frame_spent != frame->number)
        return BGSEG_TORN_FRAME;
    core->frame_read = frame->number;
    return BGSEG_OK;
}
