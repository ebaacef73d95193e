/* Tracks what the first core finds, prints each event, and keeps the core's zone map. */
#include "bgseg.h"
#include "bgseg_config.h"
#include "terminal.h"
#include "tracker.h"

#if TRACKER_MAX_BLOBS < BGSEG_QUEUED_BLOBS
#error "The tracker must take every blob that the core can queue"
#endif

static const struct bgseg_settings core_settings = BGSEG_CONFIG_SETTINGS;
static tracker_settings object_settings = BGSEG_CONFIG_TRACKER;

static tracker_blob blobs[BGSEG_QUEUED_BLOBS];
static tracker tracks;
static struct {
    enum { STARTING, TRAINING, WATCHING } phase;
    uint32_t width, height;
    uint32_t last_frame;  /* The last that the tracker was given. */
    bool scene_changed;   /* Since then, perhaps in a frame that was missed. */
    uint8_t blindness;
    uint32_t claimed_rows; /* Of the core's zone map, */
    uint32_t stale_rows;   /* and those that are still to be written. */
} watch;

/* Troubles are reported each time their count has doubled, so that they cannot bury an alarm. */

struct trouble {
    const char *what;
    uint32_t count, reported;
};

static struct trouble missed = {"frames missed by the CPU", 0, 0};
static struct trouble damaged = {"damaged frames", 0, 0};
static struct trouble refusals = {"refusals of frames", 0, 0};
static struct trouble crowded = {"frames with too many blobs", 0, 0};

static void count(struct trouble *trouble, uint32_t more)
{
    trouble->count += more;
    if (more && trouble->count / 2 >= trouble->reported) {
        trouble->reported = trouble->count;
        terminal_line("warning: %s: %u", trouble->what, trouble->count);
    }
}

static bool is_configured(struct bgseg *core)
{
    struct bgseg_settings now;
    bgseg_get_settings(core, &now);
#define SAME(member, reg) && now.member == core_settings.member
    return now.model == core_settings.model BGSEG_FOR_EACH_SETTING(SAME);
}

static void write_zones(struct bgseg *core)
{
    for (int row = 0; watch.stale_rows; row++, watch.stale_rows >>= 1) {
        uint32_t words[TRACKER_ROW_WORDS];
        if (watch.stale_rows & 1) {
            tracker_zone_row(&tracks, row, words);
            bgseg_write_zones(core, row * TRACKER_ROW_WORDS, words, TRACKER_ROW_WORDS);
        }
    }
    watch.claimed_rows = tracks.claimed_rows;
}

/* Outlines the objects in alarm on a board's screen. Its LED is lit for them, and for blindness. */
static void show_alarms(struct bgseg *core)
{
#ifdef BGSEG_BOARD_ALARM_REG
    bool lit = watch.blindness != TRACKER_SEEING;
    for (const tracker_object *o = tracks.objects; o < tracks.objects + tracks.object_count; o++)
        if (o->state == TRACKER_UNATTENDED || o->state == TRACKER_REMOVED) {
            BGSEG_WRITE(core, BOARD_ALARM_X, o->box.x0 | o->box.x1 << BGSEG_BOARD_ALARM_X_X1_OFST);
            BGSEG_WRITE(core, BOARD_ALARM_Y, o->box.y0 | o->box.y1 << BGSEG_BOARD_ALARM_Y_Y1_OFST);
            lit = true;
        }
    BGSEG_WRITE(core, BOARD_ALARM, lit);
#else
    (void)core;
#endif
}

/* Forgets the objects, and leaves only the user's zones in the core. */
static void start_afresh(struct bgseg *core)
{
    watch.width = BGSEG_READ(core, WIDTH);
    watch.height = BGSEG_READ(core, HEIGHT);
    watch.blindness = TRACKER_SEEING;
    object_settings.binning = bgseg_binning(core);
    tracker_init(&tracks, &object_settings, watch.width, watch.height);
    watch.stale_rows = UINT32_MAX;
    write_zones(core);
    show_alarms(core);
}

/* A core that already has these settings and this size keeps its model. Gives an error or NULL. */
static const char *set_up(struct bgseg *core)
{
    if (!core)
        return "the BSP has no bgseg core; generate it again";
    if (core->status != BGSEG_OK)
        return bgseg_explain(core->status);
    if (!BGSEG_READ_FIELD(core, BUILD, LABELLER))
        return "the core finds no blobs; export it with the labeller";

    enum bgseg_status status = BGSEG_OK;
    if (!is_configured(core) && (status = bgseg_configure(core, &core_settings)) == BGSEG_OK)
        bgseg_train(core);
#ifdef BGSEG_CONFIG_WIDTH
    if (status == BGSEG_OK)
        status = bgseg_set_size(core, BGSEG_CONFIG_WIDTH, BGSEG_CONFIG_HEIGHT);
#endif
    if (status != BGSEG_OK)
        return bgseg_explain(status);

    start_afresh(core);
    bgseg_watch(core,
                BGSEG_EVENTS_FRAME_DONE_MSK | BGSEG_EVENTS_SCENE_CHANGE_MSK |
                    BGSEG_EVENTS_REFUSED_FRAME_MSK,
                NULL, NULL);
    bgseg_start(core);
    return NULL;
}

static bool read_frame(struct bgseg *core, struct bgseg_frame *frame)
{
    if (bgseg_begin_frame(core, frame) != BGSEG_OK)
        return false;
    for (uint32_t i = 0; i < frame->blobs; i++) {
        struct bgseg_blob b;
        bgseg_next_blob(core, &b);
        blobs[i] = (tracker_blob){{b.x0, b.y0, b.x1, b.y1}, b.area, b.edges};
    }
    return bgseg_end_frame(core, frame) == BGSEG_OK;
}

static void track(struct bgseg *core, const struct bgseg_frame *frame)
{
    static const char *const events[] = {NULL, "ALARM: unattended", "ALARM: removed", "reclaimed"};
    static const char *const causes[] = {NULL, "covered", "dazzled", "frozen", "flooded"};
    if (watch.phase != WATCHING || BGSEG_READ(core, WIDTH) != watch.width ||
        BGSEG_READ(core, HEIGHT) != watch.height) {
        start_afresh(core);
        terminal_line("frame %u: watching %ux%u", frame->number, watch.width, watch.height);
        watch.phase = WATCHING;
        watch.last_frame = frame->number - 1;
    }
    uint32_t elapsed = frame->number - watch.last_frame;
    int objects = tracker_update(&tracks, blobs, frame->blobs,
                                 watch.scene_changed || frame->scene_change, elapsed);
    watch.stale_rows = watch.claimed_rows | tracks.claimed_rows;
    watch.last_frame = frame->number;
    watch.scene_changed = false;

    for (const tracker_object *o = tracks.objects; o < tracks.objects + objects; o++)
        if (o->event)
            terminal_line("frame %u: %s object %u at [%u, %u, %u, %u]", frame->number,
                          events[o->event], (uint32_t)o->id, (uint32_t)o->box.x0,
                          (uint32_t)o->box.y0, (uint32_t)o->box.x1, (uint32_t)o->box.y1);
    uint8_t blindness = tracker_check_view(&tracks, frame->detail, frame->luma_sum, elapsed);
    if (blindness != watch.blindness)
        terminal_line(blindness ? "frame %u: blind: %s" : "frame %u: seeing again", frame->number,
                      causes[blindness]);
    watch.blindness = blindness;
    show_alarms(core);
    count(&crowded, frame->lost_blobs || tracks.untracked_blobs);
}

static void handle_frame(struct bgseg *core)
{
    struct bgseg_frame frame;
    if (!read_frame(core, &frame))
        return;
    write_zones(core); /* If that frame was too quick to be seen under way. */
    count(&missed, frame.missed);
    if (frame.damaged) {
        count(&damaged, 1);
    } else if (frame.classified) {
        track(core, &frame);
    } else {
        if (watch.phase != TRAINING) {
            terminal_line("frame %u: training", frame.number);
            start_afresh(core);
        }
        watch.phase = TRAINING;
        watch.scene_changed = false;
    }
}

int main(void)
{
    struct bgseg *core = bgseg_open(NULL);
    const char *error = set_up(core);
    if (error) {
        terminal_line("error: %s", error);
        while (terminal_pump())
            continue;
        return 1;
    }
    terminal_line("bgseg: ready");
    for (;;) {
        uint32_t events = bgseg_take_events(core);
        if (events & BGSEG_EVENTS_SCENE_CHANGE_MSK)
            watch.scene_changed = true;
        if (events & BGSEG_EVENTS_REFUSED_FRAME_MSK)
            count(&refusals, 1);
        /* What frame n asks for waits until frame n + 1 has begun, so that it applies at n + 2. */
        if (watch.stale_rows && BGSEG_READ_FIELD(core, STATUS, BUSY))
            write_zones(core);
        if (events & BGSEG_EVENTS_FRAME_DONE_MSK)
            handle_frame(core);
        terminal_pump();
    }
}
