/* golden/tracker, step for step and under the same names. The comments there say why. */
#include "tracker.h"

#define ONE 16
#define NOBODY (-1)
#define LONGEST_STEP 0xFFFF
#define FOREVER (1 << 29)
#define RECOVERY 12

typedef tracker_box box;
typedef tracker_blob sighting;
typedef tracker_track track;

#define EACH(t) (track *t = self->tracks; t < self->end; t++)
#define SECOND (self->settings->second)

/* Boxes */

static int32_t min(int32_t a, int32_t b) { return a < b ? a : b; }
static int32_t max(int32_t a, int32_t b) { return a > b ? a : b; }
static int32_t absolute(int32_t a) { return a < 0 ? -a : a; }

static int32_t between(int32_t value, int32_t a, int32_t b)
{
    return max(min(a, b), min(value, max(a, b)));
}

static int32_t width(const box *b) { return b->x1 - b->x0 + 1; }
static int32_t height(const box *b) { return b->y1 - b->y0 + 1; }
static int32_t extent(const box *b) { return max(width(b), height(b)); }
static int32_t girth(const box *b) { return min(width(b), height(b)); }
static int32_t near_edge(const box *b, int axis) { return axis ? b->y0 : b->x0; }
static int32_t far_edge(const box *b, int axis) { return axis ? b->y1 : b->x1; }

static int32_t centre(const box *b, int axis)
{
    return (near_edge(b, axis) + far_edge(b, axis)) >> 1;
}

static bool is_centred_in(const box *b, const box *zones, int32_t count)
{
    for (const box *z = zones; z < zones + count; z++) {
        int32_t x = centre(b, 0), y = centre(b, 1);
        if (z->x0 <= x && x <= z->x1 && z->y0 <= y && y <= z->y1) return true;
    }
    return false;
}

static int32_t gap(const box *a, const box *b)
{
    return max(max(a->x0 - b->x1, b->x0 - a->x1), max(a->y0 - b->y1, b->y0 - a->y1));
}

static int32_t overhang(const box *in, const box *out)
{
    return max(max(out->x0 - in->x0, in->x1 - out->x1), max(out->y0 - in->y0, in->y1 - out->y1));
}

static int32_t stride(const box *a, const box *b, const box *frame)
{
    int32_t longest = 0;
    for (int axis = 0; axis < 2; axis++) {
        int32_t far = far_edge(b, axis) - far_edge(a, axis);
        int32_t near = near_edge(b, axis) ? near_edge(b, axis) - near_edge(a, axis) : far;
        if (far_edge(b, axis) == far_edge(frame, axis)) far = near;
        longest = max(longest, absolute(between(0, near, far)));
    }
    return longest;
}

static void unite(box *a, const box *b)
{
    a->x0 = (int16_t)min(a->x0, b->x0), a->y0 = (int16_t)min(a->y0, b->y0);
    a->x1 = (int16_t)max(a->x1, b->x1), a->y1 = (int16_t)max(a->y1, b->y1);
}

static bool is_above(const box *a, const box *b)
{
    int32_t shared = min(a->x1, b->x1) - max(a->x0, b->x0) + 1;
    if (2 * shared < min(width(a), width(b))) return false;
    box both = *a;
    unite(&both, b);
    return width(&both) <= height(&both);
}

static bool is_short(const box *b, int32_t stature)
{
    int32_t h = height(b);
    bool is_upright = 2 * h >= 5 * width(b) && 3 * h >= stature;
    bool is_torso = 2 * h >= max(3 * width(b), stature);
    return 16 * h <= 9 * stature && !(is_upright || is_torso) && b->y0 > 0;
}

static void move_within(box *b, int32_t dx, int32_t dy, const box *outer)
{
    dx = between(dx, outer->x0 - b->x0, outer->x1 - b->x1);
    dy = between(dy, outer->y0 - b->y0, outer->y1 - b->y1);
    b->x0 = (int16_t)(b->x0 + dx), b->y0 = (int16_t)(b->y0 + dy);
    b->x1 = (int16_t)(b->x1 + dx), b->y1 = (int16_t)(b->y1 + dy);
}

/* The site */

static int32_t slack(const tracker *self, const box *b)
{
    return (girth(b) >> 3) + 2 * self->settings->binning;
}

static uint8_t tile_at(const tracker *self, int32_t place, int axis)
{
    return (uint8_t)(between(place, 0, self->last_pixel[axis]) >> self->tile_shift[axis]);
}

static bool watches(const tracker *self, const box *b)
{
    const tracker_settings *s = self->settings;
    if (is_centred_in(b, s->zones, s->zone_count)) return true;
    if (!s->watched) return !s->zone_count;
    int32_t column = tile_at(self, centre(b, 0), 0), row = tile_at(self, centre(b, 1), 1);
    return s->watched[row * TRACKER_ROW_WORDS + (column >> 3)] >> (column & 7) & 1;
}

/* One object */

static void join(sighting *a, const sighting *b)
{
    unite(&a->box, &b->box);
    a->area += b->area, a->edges += b->edges;
}

static bool is_solid(const track *t) { return t->outline >= 3 * ONE / 8 * height(&t->box); }
static bool is_ghost(const track *t) { return t->outline <= -3 * ONE / 4 * height(&t->box); }

static bool is_somebody(const track *t)
{
    return t->stature && !t->placed && (t->walker || !is_short(&t->box, t->stature));
}

static box figure(const track *t)
{
    box b = t->box;
    if (t->walker) b.y1 = (int16_t)max(b.y1, b.y0 + t->stature);
    return b;
}

static bool is_expected_at(const tracker *self, const track *t, const box *b)
{
    return t->walker && t->rest < 4 * self->settings->unattended && is_solid(t) &&
           8 * height(b) <= 9 * t->stature && overhang(b, &t->box) <= slack(self, &t->box);
}

static bool is_piece_of(const tracker *self, const track *t, const track *thing)
{
    return !t->unseen && !t->reported && is_above(&t->box, &thing->box) &&
           min(t->rest, thing->rest) < 4 * self->settings->unattended &&
           is_ghost(t) == is_ghost(thing) && (is_solid(t) || !t->placed || !is_solid(thing));
}

static bool is_faint(const tracker *self, const track *t)
{
    const box *b = &t->box;
    bool is_sliver = width(b) > 5 * height(b) || overhang(b, &self->frame) >= 0;
    bool is_crumb = 8 * (t->outline > 0 ? extent(b) : girth(b)) < t->stature;
    return (is_sliver && t->outline < ONE * height(b)) || (is_crumb && !is_solid(t)) ||
           t->stir > ONE / 8 * t->area;
}

static bool is_under(const track *t, const sighting *s)
{
    return 2 * s->area > t->area && overhang(&t->box, &s->box) <= girth(&t->box) >> 1;
}

static void move(const tracker *self, track *t, const box *b, int32_t frames)
{
    for (int axis = 0; frames && axis < 2; axis++) {
        int32_t twice = near_edge(b, axis) + far_edge(b, axis) - near_edge(&t->box, axis) -
                        far_edge(&t->box, axis);
        int32_t speed = t->speed[axis] + twice * (ONE / 2) / (6 * frames);
        t->speed[axis] = (int16_t)between(speed, -64 * ONE, 64 * ONE);
    }
    t->box = *b;
    int32_t limit = slack(self, &t->anchor);
    bool has_stepped = stride(&t->anchor, b, &self->frame) > limit >> 1;
    if (!has_stepped && !t->walker && is_short(b, t->stature)) limit += extent(&t->anchor) >> 1;
    if (max(overhang(b, &t->anchor), overhang(&t->anchor, b)) <= limit) return;
    t->anchor = *b, t->rest = 0;
    if (t->walker) {
        if (has_stepped) t->stature = (int16_t)(t->stature + (height(b) - t->stature) / 4);
    } else if (is_solid(t) && stride(&t->origin, b, &self->frame) > 2 * slack(self, b)) {
        t->walker = true, t->stature = (int16_t)height(b);
    }
}

static void see(const tracker *self, track *t, const sighting *s)
{
    if (!t->placed) {
        bool is_alike = 2 * max(s->area, t->area) <= 3 * min(s->area, t->area);
        move(self, t, &s->box, is_alike ? min(t->unseen, LONGEST_STEP) : 0);
    }
    if (!t->placed || t->rest < 3 * SECOND) t->outline += (s->edges * ONE - t->outline) / 4;
    t->stir += (absolute(s->area - t->area) * ONE - t->stir) / 16;
    t->box = s->box, t->area = s->area, t->unseen = t->missing = 0;
}

/* Which blob is which track? */

static int32_t later(const tracker *self, int32_t frames)
{
    return min(frames + self->elapsed, FOREVER);
}

static int32_t patience(const tracker *self, const track *t)
{
    if (t->placed) return t->alone < 2 * SECOND ? 2 * SECOND : 10 * SECOND;
    return min(t->age - t->missing, 2 * SECOND);
}

static void predict(tracker *self, track *t, const sighting **free, int count)
{
    int32_t since = min(t->unseen, LONGEST_STEP), until = since + self->elapsed;
    t->age = later(self, t->age), t->rest = later(self, t->rest);
    t->unseen = later(self, t->unseen), t->missing = later(self, t->missing);
    if (!t->placed && (!t->stature || t->rest - t->unseen < SECOND)) {
        move_within(&t->box, t->speed[0] * until / ONE - t->speed[0] * since / ONE,
                    t->speed[1] * until / ONE - t->speed[1] * since / ONE, &self->frame);
        return;
    }
    if (self->is_dark) t->missing = 0;
    for (int i = 0; i < count && t->missing; i++)
        if (is_under(t, free[i])) t->missing = 0;
}

/* Gives how many are left free. */
static int gather(tracker *self, track *thing, const sighting **free, int count)
{
    bool is_inside[TRACKER_MAX_BLOBS];
    sighting whole = {{INT16_MAX, INT16_MAX, 0, 0}, 0, 0};
    int32_t limit = slack(self, &thing->anchor), stretch = limit + (extent(&thing->anchor) >> 1);
    for (int i = 0; i < count; i++) {
        const sighting *s = free[i];
        int32_t excess = overhang(&s->box, &thing->anchor);
        is_inside[i] = excess <= limit || (excess <= stretch && 2 * s->area <= 3 * thing->placed &&
                                           is_short(&s->box, thing->stature) && is_under(thing, s));
        if (is_inside[i]) join(&whole, s);
    }
    if (3 * whole.area < thing->placed) return count;
    if (thing->reported == TRACKER_EVENT_REMOVED && whole.edges >= height(&whole.box)) {
        thing->missing = FOREVER;
        return count;
    }
    see(self, thing, &whole);
    int left = 0;
    for (int i = 0; i < count; i++)
        if (!is_inside[i]) free[left++] = free[i];
    return left;
}

/* Sorts as many of the largest as there can be tracks to the front. Equals keep their order. */
static void sort(const sighting **free, int count)
{
    for (int i = 1; i < count; i++) {
        const sighting *s = free[i], **place = free + min(i, TRACKER_MAX_TRACKS);
        for (; place > free && place[-1]->area < s->area; place--) *place = place[-1];
        *place = s;
    }
}

static bool is_split(tracker *self, const sighting *a, const sighting *b)
{
    if (!is_above(&a->box, &b->box)) return false;
    sighting both = *a;
    join(&both, b);
    int32_t tall = height(&both.box), apart = gap(&a->box, &b->box);
    if (4 * apart > tall) return false;
    if (8 * apart <= tall && min(a->edges, b->edges) > 0 &&
        width(&both.box) * tall <= 4 * both.area)
        return true;
    for EACH(t)
        if (is_expected_at(self, t, &both.box)) return true;
    return false;
}

/* Gives the end of `wholes`. */
static sighting *stacked(tracker *self, const sighting **pieces, int count, sighting *wholes)
{
    sighting *end = wholes;
    for (int i = 0; i < count; i++) {
        sighting *other = wholes;
        while (other < end && !is_split(self, other, pieces[i])) other++;
        if (other < end)
            join(other, pieces[i]);
        else
            *end++ = *pieces[i];
    }
    return end;
}

static bool may_become(const track *t, const sighting *s)
{
    if (4 * gap(&t->box, &s->box) > extent(&t->box)) return false;
    return 4 * max(height(&t->box), height(&s->box)) <= 7 * min(height(&t->box), height(&s->box));
}

static bool is_member(const track *t, const sighting *s)
{
    return t->walker && t->id && 8 * s->area > 9 * t->area &&
           5 * height(&t->box) >= 2 * height(&s->box) && is_under(t, s);
}

static int32_t difference(const box *a, const box *b)
{
    return absolute(a->x0 - b->x0) + absolute(a->y0 - b->y0) + absolute(a->x1 - b->x1) +
           absolute(a->y1 - b->y1);
}

static int32_t cost(const track *t, const sighting *s)
{
    return difference(&t->box, &s->box) + (t->id ? 0 : extent(&s->box));
}

static void admit(tracker *self, const sighting *s)
{
    track *place = 0;
    if (self->end < self->tracks + TRACKER_MAX_TRACKS) {
        place = self->end++;
    } else {
        self->untracked_blobs++;
        for EACH(t)
            if (t->area < (place ? place->area : s->area) && (!t->placed || is_ghost(t))) place = t;
    }
    if (!place) return;
    *place = (track){.area = s->area, .outline = s->edges * ONE};
    place->box = place->anchor = place->origin = s->box;
    if (!self->settings->needs_carrier) place->stature = (int16_t)(2 * height(&s->box));
}

static void match(tracker *self, sighting *blobs, const sighting *end)
{
    for EACH(t) {
        t->pick = 0;
        for (const sighting *s = blobs; s < end && !t->placed; s++)
            if ((may_become(t, s) || (t->walker && is_under(t, s))) &&
                (!t->pick || cost(t, s) < cost(t, t->pick)))
                t->pick = s;
    }
    sighting *born = blobs;
    for (const sighting *s = blobs; s < end; s++) {
        track *heir = 0;
        int members = 0;
        for EACH(t) {
            if (t->pick != s) continue;
            members += is_member(t, s);
            if (may_become(t, s) && (!heir || cost(t, s) < cost(heir, s))) heir = t;
        }
        if (members > 1) {
            for EACH(t) {
                if (t->pick != s || !is_member(t, s)) continue;
                box inside = t->box;
                move_within(&inside, 0, 0, &s->box);
                move(self, t, &inside, 1);
                t->missing = 0;
            }
        } else if (heir) {
            see(self, heir, s);
        } else {
            *born++ = *s;
        }
    }
    for (const sighting *s = blobs; s < born; s++) admit(self, s);
}

/* What is it? */

static void classify(tracker *self, track *t)
{
    const box *b = &t->box;
    if (!t->id && 4 * t->age >= SECOND) self->last_id = t->id = self->last_id % FOREVER + 1;
    if (t->rest >= SECOND) {
        if (t->stature && !is_somebody(t)) t->placed = t->area, t->anchor = *b;
        return;
    }
    for EACH(other) {
        int32_t stature = other->stature - (max(other->box.y1 - b->y1, 0) >> 1);
        if (other == t || stature <= 0) continue;
        int32_t apart = gap(&other->box, b);
        if (apart > stature >> (t->walker ? 2 : 1)) continue;
        bool somebody = is_somebody(other);
        if (!somebody && (t->age || apart > 0)) continue;
        if (somebody && other->id)
            t->owner = !t->owner || t->owner == other->id ? other->id : NOBODY;
        bool is_taller = height(&other->box) > height(b) && is_short(b, max(stature, t->stature));
        if (!somebody || (is_taller && !other->missing)) t->walker = false, t->origin = *b;
        if (!t->walker && height(b) <= 2 * stature)
            t->stature = (int16_t)max(max(t->stature, stature), height(b));
    }
}

/* Is it left or taken? */

static void keep_company(tracker *self, track *thing)
{
    box whole = thing->box;
    bool is_attended = false, is_owned = false, is_deserted = false;
    for EACH(other) {
        if (other == thing || !other->stature || 2 * other->missing > SECOND) continue;
        box theirs = figure(other);
        int32_t apart = 2 * max(gap(&theirs, &thing->box), 0);
        if (apart <= thing->stature && is_piece_of(self, other, thing)) unite(&whole, &other->box);
        if (!is_somebody(other)) continue;
        apart += between(other->box.y1 - thing->box.y1, 0, other->stature >> 1);
        bool is_near = apart <= other->stature;
        is_attended |= is_near && 2 * other->area >= thing->area;
        if (!other->id || other->id != thing->owner) continue;
        is_owned = is_near, is_deserted = 2 * apart > 3 * other->stature;
        bool is_leaving = !is_near && overhang(&other->box, &self->frame) >= 0;
        if (is_leaving || other->unseen > other->missing || 2 * other->unseen > SECOND)
            thing->owner = NOBODY;
    }
    bool is_part = difference(&whole, &thing->box) && !is_short(&whole, thing->stature);
    if (is_attended || is_part)
        thing->alone = 0;
    else if (!thing->unseen)
        thing->alone = later(self, thing->alone);
    if (is_owned)
        thing->left = 0;
    else if (thing->left || thing->alone >= SECOND || (is_deserted && !is_part))
        thing->left = later(self, thing->left);
}

static tracker_wait wait(const tracker *self, const track *t)
{
    int32_t unattended = self->settings->unattended;
    if (!watches(self, &t->box)) return TRACKER_WAIT_ZONE;
    if (is_faint(self, t)) return TRACKER_WAIT_OUTLINE;
    if (t->left < 2 * unattended || t->missing || t->reported || is_ghost(t)) {
        if (t->unseen) return TRACKER_WAIT_VIEW;
        if (2 * t->alone < SECOND) return TRACKER_WAIT_SOLITUDE;
    }
    int32_t due = is_ghost(t) ? 2 * SECOND : unattended;
    return t->rest < due ? TRACKER_WAIT_TIME : TRACKER_WAIT_NOTHING;
}

static bool are_one(const tracker *self, const track *thing, const track *other)
{
    if (!other->announced || other->reported != thing->reported) return false;
    box both = other->anchor;
    unite(&both, &thing->anchor);
    int32_t apart = gap(&other->anchor, &thing->anchor);
    bool is_close = 4 * apart <= extent(&both) + 8 * self->settings->binning;
    return apart < 0 || (is_close && absolute(other->rest - thing->rest) < 3 * SECOND);
}

static void judge(tracker *self, track *t)
{
    tracker_object o = {.id = t->id, .box = t->box, .area = t->area, .rest_frames = t->rest,
                        .state = TRACKER_STATIC};
    if (t->placed) {
        keep_company(self, t);
        o.waiting_for = (uint8_t)wait(self, t);
        if (!o.waiting_for && !t->reported) {
            t->reported = is_ghost(t) ? TRACKER_EVENT_REMOVED : TRACKER_EVENT_UNATTENDED;
            o.alarm = true;
            for EACH(other) o.alarm &= !are_one(self, t, other);
            t->announced = o.alarm;
            o.event = o.alarm ? t->reported : TRACKER_EVENT_NONE;
        }
        if (!o.waiting_for)
            o.state = t->reported == TRACKER_EVENT_REMOVED ? TRACKER_REMOVED : TRACKER_UNATTENDED;
        bool has_gone = t->missing > patience(self, t) && t->rest <= self->settings->hold;
        if (has_gone && t->announced && t->reported == TRACKER_EVENT_UNATTENDED)
            o.event = TRACKER_EVENT_RECLAIMED;
    } else if (2 * t->rest < SECOND) {
        o.state = TRACKER_MOVING;
    } else if (is_somebody(t)) {
        o.waiting_for = TRACKER_WAIT_SIZE;
    } else {
        o.waiting_for = t->stature ? TRACKER_WAIT_TIME : TRACKER_WAIT_CARRIER;
    }
    if (t->id && (!t->missing || o.event)) self->objects[self->object_count++] = o;
}

/* The zone map */

enum { FREE, ABSORB, HELD, IGNORED, LOW_SENSITIVITY = 4, HIGH_SENSITIVITY = 8 };
#define LEAD 5
#define EACH_TILE 0x11111111u

static uint8_t code(const tracker *self, const track *t)
{
    bool is_false = is_ghost(t) || (is_faint(self, t) && !is_solid(t));
    bool is_done = t->placed && is_false && !t->unseen && t->alone >= 2 * SECOND;
    if (is_done || t->rest > self->settings->hold) return ABSORB;
    if (t->missing && !t->placed) return FREE;
    if (!t->stature) return t->rest >= (is_ghost(t) ? SECOND >> 2 : 5 * SECOND) ? ABSORB : FREE;
    if (is_somebody(t)) {
        bool is_sure = is_solid(t) || (t->walker && 2 * t->rest < SECOND);
        return is_sure || (t->rest >= 8 * SECOND && !is_ghost(t)) ? HELD : FREE;
    }
    return HELD | (is_ghost(t) && t->rest >= SECOND ? LOW_SENSITIVITY : HIGH_SENSITIVITY);
}

static void claim(tracker *self, const track *t)
{
    uint8_t wanted = code(self, t);
    if (!wanted) return;
    int32_t rim = 2 * self->settings->binning, lead = t->walker ? LEAD : 0;
    box b = t->placed ? t->anchor : t->box, ahead = b;
    move_within(&ahead, lead * t->speed[0] / ONE, lead * t->speed[1] / ONE, &self->frame);
    unite(&b, &ahead);
    tracker_claim *c = self->claims_end++;
    *c = (tracker_claim){wanted, tile_at(self, b.x0 - rim, 0), tile_at(self, b.y0 - rim, 1),
                         tile_at(self, b.x1 + rim, 0), tile_at(self, b.y1 + rim, 1)};
    self->claimed_rows |= (2u << c->y1) - (1u << c->y0);
}

/* Sets the bits of `bits` in the tiles `first` to `last` of a row. */
static void paint(uint32_t *words, int32_t first, int32_t last, uint32_t bits)
{
    bits |= bits << 4, bits |= bits << 8, bits |= bits << 16;
    for (int32_t i = first >> 3; i <= min(last >> 3, TRACKER_ROW_WORDS - 1); i++)
        words[i] |= bits & ~0u << 4 * max(first - 8 * i, 0) & ~0u >> 4 * max(8 * i + 7 - last, 0);
}

/* The first tile that lies wholly in `b`, and the last. The frame's edge may cut that one. */
static int32_t first_tile(const tracker *self, const box *b, int axis)
{
    return (near_edge(b, axis) + (1 << self->tile_shift[axis]) - 1) >> self->tile_shift[axis];
}

static int32_t last_tile(const tracker *self, const box *b, int axis)
{
    int32_t far = far_edge(b, axis), shift = self->tile_shift[axis];
    return far == far_edge(&self->frame, axis) ? far >> shift : ((far + 1) >> shift) - 1;
}

void tracker_zone_row(const tracker *self, int row, uint32_t words[TRACKER_ROW_WORDS])
{
    const tracker_settings *s = self->settings;
    uint32_t wanted[TRACKER_ROW_WORDS] = {0};
    for (int i = 0; i < TRACKER_ROW_WORDS; i++)
        words[i] = s->drawn ? s->drawn[row * TRACKER_ROW_WORDS + i] : 0;
    for (const box *z = s->ignore_zones; z < s->ignore_zones + s->ignore_zone_count; z++)
        if (first_tile(self, z, 1) <= row && row <= last_tile(self, z, 1))
            paint(words, first_tile(self, z, 0), last_tile(self, z, 0), IGNORED);
    for (const tracker_claim *c = self->claims; c < self->claims_end; c++)
        if (c->y0 <= row && row <= c->y1) paint(wanted, c->x0, c->x1, c->code);
    for (int i = 0; i < TRACKER_ROW_WORDS; i++) {
        uint32_t outranked = wanted[i] >> 1 & (ABSORB | LOW_SENSITIVITY) * EACH_TILE;
        uint32_t users = (words[i] | words[i] >> 2 | words[i] >> 3) & EACH_TILE;
        words[i] |= wanted[i] & ~(outranked | users << 2 | users << 3);
    }
}

/* A frame */

void tracker_init(tracker *self, const tracker_settings *settings, int frame_width,
                  int frame_height)
{
    int binning_shift = settings->binning >> 1;
    int32_t grid[2] = {frame_width >> binning_shift, frame_height >> binning_shift};
    *self = (tracker){.settings = settings, .pixels = frame_width * frame_height,
                      .frame = {0, 0, (int16_t)(frame_width - 1), (int16_t)(frame_height - 1)},
                      .grid_pixels = grid[0] * grid[1]};
    self->end = self->tracks, self->claims_end = self->claims;
    for (int axis = 0; axis < 2; axis++) {
        int shift = 3;
        while ((axis ? TRACKER_ZONE_ROWS : 8 * TRACKER_ROW_WORDS) << shift < grid[axis]) shift++;
        self->tile_shift[axis] = (uint8_t)(shift + binning_shift);
        self->last_pixel[axis] = (int16_t)((grid[axis] << binning_shift) - 1);
    }
}

static int32_t step_of(uint32_t elapsed, int32_t longest)
{
    return elapsed > (uint32_t)longest ? longest : max((int32_t)elapsed, 1);
}

int tracker_update(tracker *self, const tracker_blob *blobs, int blob_count, bool scene_change,
                   uint32_t elapsed)
{
    const tracker_settings *site = self->settings;
    const sighting *free[TRACKER_MAX_BLOBS];
    int count = 0;
    int32_t foreground = 0, usual = self->pixels >> 6;
    for (const sighting *s = blobs; s < blobs + min(blob_count, TRACKER_MAX_BLOBS); s++)
        if (!is_centred_in(&s->box, site->ignore_zones, site->ignore_zone_count))
            free[count++] = s, foreground += s->area;
    self->foreground = scene_change ? FOREVER : foreground;
    self->elapsed = min(self->elapsed + step_of(elapsed, LONGEST_STEP), LONGEST_STEP);
    self->untracked_blobs = 0;
    bool has_tracks = self->end > self->tracks;
    self->recovery = scene_change && has_tracks ? RECOVERY : max(self->recovery - 1, 0);
    for EACH(t) usual += t->missing ? 0 : 3 * t->area;
    if (scene_change || (self->recovery && 2 * foreground > usual)) {
        for (tracker_object *o = self->objects; o < self->objects + self->object_count; o++)
            o->event = TRACKER_EVENT_NONE, o->alarm = false;
        return self->object_count;
    }

    track *kept = self->tracks;
    for EACH(t)
        if (t->missing <= patience(self, t) && kept++ != t) kept[-1] = *t;
    self->end = kept;
    for EACH(t) predict(self, t, free, count);
    for EACH(t)
        if (t->placed) count = gather(self, t, free, count);
    self->untracked_blobs = max(count - TRACKER_MAX_TRACKS, 0);
    sort(free, count);
    sighting wholes[TRACKER_MAX_TRACKS];
    match(self, wholes, stacked(self, free, min(count, TRACKER_MAX_TRACKS), wholes));
    for EACH(t)
        if (!t->unseen && !t->placed) classify(self, t);
    self->object_count = 0;
    for EACH(t) judge(self, t);
    self->age = later(self, self->age), self->elapsed = 0;
    self->claims_end = self->claims, self->claimed_rows = 0;
    for EACH(t)
        if (self->age >= 2 * SECOND) claim(self, t);
    return self->object_count;
}

/* The watchdog */

#define BLACK 12u
#define WHITE 240u

tracker_blindness tracker_check_view(tracker *self, uint32_t detail, uint32_t luma_sum,
                                     uint32_t elapsed)
{
    int32_t second = SECOND, step = step_of(elapsed, second), now = (int32_t)detail;
    uint32_t pixels = (uint32_t)self->grid_pixels;
    if (!self->usual_detail) self->usual_detail = now;
    bool is_blank = 8 * now < self->usual_detail && self->usual_detail > self->grid_pixels >> 7;
    bool is_flooded = 2 * self->foreground > self->pixels;
    tracker_blindness cause = is_flooded ? TRACKER_FLOODED : TRACKER_SEEING;
    self->is_dark = is_blank || luma_sum < BLACK * pixels || luma_sum > WHITE * pixels;
    if (self->is_dark) cause = luma_sum > WHITE * pixels ? TRACKER_DAZZLED : TRACKER_COVERED;
    if ((self->timer += step) >= second) {
        self->timer = 0;
        if (!cause) self->usual_detail += (now - self->usual_detail) / 16;
    }

    if (detail == self->detail && luma_sum == self->luma_sum) {
        self->same = min(self->same + step, 300 * second);
    } else {
        int32_t quiet = 2 * self->same >= second ? 60 * second : self->quiet;
        self->quiet = max(quiet - (self->foreground ? step : 30 * step), 0), self->same = 0;
    }
    self->detail = detail, self->luma_sum = luma_sum;
    self->doubt = between(self->doubt + (cause ? step : -step), 0, 2 * second);
    if (!self->doubt) {
        bool is_frozen = self->same >= (self->quiet ? 300 * second : 10 * second);
        self->blindness = is_frozen ? TRACKER_FROZEN : TRACKER_SEEING;
    } else if (self->doubt == 2 * second && (self->is_dark || !self->blindness)) {
        self->blindness = (uint8_t)cause;
    }
    return (tracker_blindness)self->blindness;
}
