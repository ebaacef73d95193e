/* Converts a saved model of version 1, which has a word for each pixel of the frame, as it streams
 * in. The result equals that of golden/migration.py.
 *
 * A block's level is the mean of all its rows. Their running sums are kept where the block's word
 * will be, in the core's memory. Every other field comes from the block's last row alone. */
#include "bgseg_internal.h"

#define MOST_HALVES 8 /* In a word. It has at least one for each of its pixels. */

struct migration {
    struct stream *stream;
    bool adaptive, failed;
    uint32_t binning, cell; /* As powers of two. */
    uint32_t unfetched;     /* In halves, as are the next two. */
    uint32_t fetched, used;
    uint32_t blind; /* The paper's pixels that can never be foreground. */
    uint16_t piece[PIECE_HALVES];
};

/* What one row of the frame gives to a cell. */
struct row {
    uint32_t pixels, spread, streak, age, doubt;
    uint32_t masked; /* A bit for each of the model's pixels. */
};

static uint32_t next_half(struct migration *self)
{
    if (self->used == self->fetched && !self->failed) {
        self->fetched = self->unfetched < PIECE_HALVES ? self->unfetched : PIECE_HALVES;
        self->unfetched -= self->fetched;
        self->used = 0;
        struct stream *stream = self->stream;
        self->failed = !stream->transfer(stream->context, self->piece, 2 * self->fetched);
    }
    if (self->failed)
        return 0;
    add(&self->stream->checksum, self->piece[self->used]);
    return self->piece[self->used++];
}

static uint32_t next_word(struct migration *self)
{
    uint32_t low = next_half(self);
    return self->adaptive ? low | next_half(self) << 16 : low;
}

static uint32_t larger(uint32_t a, uint32_t b)
{
    return a > b ? a : b;
}

/* Takes one row of the cell's block number `index`. Gives the sum of its levels. */
static uint32_t take_block(struct migration *self, struct row *row, uint32_t index)
{
    uint32_t count = 1u << self->binning, sum = 0, masked = 0;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t word = next_word(self);
        if (self->adaptive) {
            sum += BGSEG_FIELD(word, VERSION_1_MEAN);
            masked += BGSEG_FIELD(word, VERSION_1_STREAK) > 0;
            row->spread += BGSEG_FIELD(word, VERSION_1_DEVIATION);
            row->streak = larger(row->streak, BGSEG_FIELD(word, VERSION_1_STREAK));
            row->age = larger(row->age, BGSEG_FIELD(word, VERSION_1_AGE));
            row->doubt = larger(row->doubt, BGSEG_FIELD(word, VERSION_1_DOUBT));
        } else {
            sum += BGSEG_FIELD(word, THRESHOLDS_CENTRE);
            row->spread += BGSEG_FIELD(word, THRESHOLDS_REACH);
        }
    }
    row->pixels += count;
    row->masked |= (uint32_t)(2 * masked >= count) << index;
    return sum;
}

/* Sets a field of up to 16 bits that is zero so far. */
static void put(uint16_t *word, uint32_t offset, uint32_t value)
{
    for (value <<= offset % 16, word += offset / 16; value; value >>= 16)
        *word++ |= (uint16_t)value;
}

/* Replaces the sums in `halves` by the cell's word. */
static void make_word(struct migration *self, const struct row *row, uint16_t *halves)
{
    uint32_t spread = (row->spread + row->pixels / 2) / row->pixels, shift = 2 * self->binning;
    uint32_t levels[MOST_HALVES];
    for (uint32_t i = 0; i < MOST_HALVES; i++) {
        levels[i] = (halves[i] + (1u << shift >> 1)) >> shift;
        halves[i] = 0;
    }
    if (!self->adaptive) {
        put(halves, BGSEG_THRESHOLDS_CENTRE_OFST, levels[0]);
        put(halves, BGSEG_THRESHOLDS_REACH_OFST, spread);
        self->blind += levels[0] <= spread && levels[0] + spread >= 255;
        return;
    }
    put(halves, BGSEG_SHARED_DEVIATION_OFST, spread * BGSEG_VERSION_1_DEVIATION_EIGHTHS / 8);
    put(halves, BGSEG_SHARED_CHROMA_DEVIATION_OFST, BGSEG_VERSION_1_CHROMA_DEVIATION);
    if (row->masked) {
        put(halves, BGSEG_SHARED_STREAK_OFST, row->streak);
        put(halves, BGSEG_SHARED_AGE_OFST, row->age);
        put(halves, BGSEG_SHARED_DOUBT_OFST, row->doubt);
    }
    for (uint32_t i = 0, at = BGSEG_SHARED_BITS; i < 1u << self->cell; i++, at += BGSEG_OWN_BITS) {
        put(halves, at + BGSEG_OWN_MEAN_OFST, levels[i]);
        put(halves, at + BGSEG_OWN_MASKED_OFST, row->masked >> i & 1);
    }
}

/* Adds a row of the frame to the model's line at `offset`. It is row `phase` of its blocks. */
static void migrate_row(struct bgseg *core, struct migration *self, const struct shape *shape,
                        uint32_t offset, uint32_t phase)
{
    for (uint32_t x = 0; x < shape->columns; offset += shape->word) {
        uint16_t halves[MOST_HALVES];
        struct row row;
        row.pixels = row.spread = row.streak = row.age = row.doubt = row.masked = 0;
        BGSEG_WRITE(core, MODEL_OFFSET, offset);
        for (uint32_t i = 0; i < MOST_HALVES; i++)
            halves[i] = phase && i < shape->word ? BGSEG_READ(core, MODEL_DATA) : 0;
        for (uint32_t i = 0; i < 1u << self->cell && x < shape->columns; i++, x++)
            halves[i] += take_block(self, &row, i);
        if (phase + 1 == 1u << self->binning)
            make_word(self, &row, halves);
        BGSEG_WRITE(core, MODEL_OFFSET, offset);
        for (uint32_t i = 0; i < shape->word; i++)
            BGSEG_WRITE(core, MODEL_DATA, halves[i]);
    }
}

bool bgseg_migrate(struct bgseg *core, struct stream *stream, const struct shape *shape,
                   uint32_t *state)
{
    uint32_t width = BGSEG_READ(core, WIDTH), height = BGSEG_READ(core, HEIGHT);
    struct migration self;
    self.stream = stream;
    self.adaptive = BGSEG_READ_FIELD(core, BUILD, MODEL) == BGSEG_MODEL_ADAPTIVE;
    self.binning = BGSEG_READ_FIELD(core, BUILD, BINNING);
    self.cell = BGSEG_READ_FIELD(core, BUILD, CELL);
    self.unfetched = width * height << self.adaptive;
    self.failed = false;
    self.fetched = self.used = self.blind = 0;

    for (uint32_t y = 0; y < height && !self.failed; y++) {
        uint32_t line = y >> self.binning, offset = line * (shape->line + shape->padding), x = 0;
        if (line < shape->lines) {
            migrate_row(core, &self, shape, offset, y - (line << self.binning));
            if (!end_line(core, shape, offset, true))
                return false;
            x = shape->columns << self.binning;
        }
        for (; x < width; x++) /* These fill no block. */
            next_word(&self);
    }
    if (!self.adaptive) { /* `blind_pixels` is bits 16 to 39 of the state. */
        state[0] = (state[0] & 0xFFFFu) | self.blind << 16;
        state[1] = (state[1] & ~0xFFu) | self.blind >> 16;
    }
    return !self.failed;
}
