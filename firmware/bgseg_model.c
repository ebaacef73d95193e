/* A saved model is a header, then the words in raster order, then a checksum of both, all
 * little-endian. */
#include "bgseg_internal.h"

/* Of the saved model, not of the register map: a new map leaves saved models valid. */
#define SAVE_VERSION 2u

struct header {
    uint32_t identity, version;
    uint8_t model, binning, cell, unused; /* As in `build`. Version 1 has only the model. */
    uint32_t width, height;
    uint32_t state[BGSEG_STATE_WORDS];
};

static struct shape shape_of(struct bgseg *core)
{
    static const uint8_t word_bits[][4] = BGSEG_TRAINED_WORD_BITS;
    uint32_t binning = BGSEG_READ_FIELD(core, BUILD, BINNING), width = BGSEG_READ(core, WIDTH);
    uint32_t cell = BGSEG_READ_FIELD(core, BUILD, CELL);
    struct shape shape;
    shape.columns = width >> binning;
    shape.lines = BGSEG_READ(core, HEIGHT) >> binning;
    shape.word = word_bits[BGSEG_READ_FIELD(core, BUILD, MODEL)][cell] / 16u;
    shape.line = ((shape.columns + (1u << cell) - 1) >> cell) * shape.word;
    shape.padding = bgseg_line_pitch(core, width) * shape.word - shape.line;
    return shape;
}

uint32_t bgseg_saved_bytes(struct bgseg *core)
{
    struct shape shape = shape_of(core);
    return sizeof(struct header) + 2 * shape.line * shape.lines + sizeof(struct checksum);
}

static bool move_header(struct stream *stream, struct header *header)
{
    if (!stream->transfer(stream->context, header, sizeof *header))
        return false;
    for (size_t i = 0; i < sizeof *header; i++)
        add(&stream->checksum, ((const uint8_t *)header)[i]);
    return true;
}

static bool move_words(struct bgseg *core, struct stream *stream, bool saving)
{
    struct shape shape = shape_of(core);
    uint16_t piece[PIECE_HALVES];
    uint32_t offset = 0;
    for (uint32_t y = 0; y < shape.lines; y++, offset += shape.line + shape.padding) {
        BGSEG_WRITE(core, MODEL_OFFSET, offset);
        for (uint32_t x = 0; x < shape.line; x += PIECE_HALVES) {
            uint32_t count = shape.line - x < PIECE_HALVES ? shape.line - x : PIECE_HALVES;
            for (uint32_t i = 0; saving && i < count; i++)
                piece[i] = BGSEG_READ(core, MODEL_DATA);
            if (!stream->transfer(stream->context, piece, 2 * count))
                return false;
            for (uint32_t i = 0; i < count; i++)
                add(&stream->checksum, piece[i]);
            for (uint32_t i = 0; !saving && i < count; i++)
                BGSEG_WRITE(core, MODEL_DATA, piece[i]);
        }
        if (!end_line(core, &shape, offset, !saving))
            return false;
    }
    return true;
}

static struct header header_of(struct bgseg *core)
{
    struct header header;
    header.identity = BGSEG_MAP_IDENTITY;
    header.version = SAVE_VERSION;
    header.model = BGSEG_READ_FIELD(core, BUILD, MODEL);
    header.binning = BGSEG_READ_FIELD(core, BUILD, BINNING);
    header.cell = BGSEG_READ_FIELD(core, BUILD, CELL);
    header.unused = 0;
    header.width = BGSEG_READ(core, WIDTH);
    header.height = BGSEG_READ(core, HEIGHT);
    for (uint32_t i = 0; i < BGSEG_STATE_WORDS; i++)
        header.state[i] = BGSEG_PORT_READ(core->base, BGSEG_STATE_0_REG + i);
    return header;
}

/* Whether an AXI memory has failed since it had made `before` errors. A read waits for the answer to
 * the last write. */
static bool memory_failed(struct bgseg *core, uint32_t before)
{
    BGSEG_WRITE(core, MODEL_OFFSET, 0);
    (void)BGSEG_READ(core, MODEL_DATA);
    return BGSEG_READ(core, MEMORY_ERRORS) != before;
}

static enum bgseg_status save(struct bgseg *core, struct stream *stream)
{
    if (!BGSEG_READ_FIELD(core, STATUS, TRAINED))
        return BGSEG_UNTRAINED;
    struct header header = header_of(core);
    uint32_t errors = BGSEG_READ(core, MEMORY_ERRORS);
    bool whole = move_header(stream, &header) && move_words(core, stream, true) &&
                 !memory_failed(core, errors) &&
                 stream->transfer(stream->context, &stream->checksum, sizeof stream->checksum);
    return whole ? BGSEG_OK : BGSEG_TRANSFER_FAILED;
}

static enum bgseg_status fetch_words(struct bgseg *core, struct stream *stream, struct header *header)
{
    struct shape shape = shape_of(core);
    struct checksum saved;
    uint32_t errors = BGSEG_READ(core, MEMORY_ERRORS);
    bool moved = header->version == 1 ? bgseg_migrate(core, stream, &shape, header->state)
                                      : move_words(core, stream, false);
    if (!moved || memory_failed(core, errors) ||
        !stream->transfer(stream->context, &saved, sizeof saved))
        return BGSEG_TRANSFER_FAILED;
    if (saved.sum != stream->checksum.sum || saved.sum_of_sums != stream->checksum.sum_of_sums)
        return BGSEG_CORRUPT_SAVE;
    return BGSEG_OK;
}

static enum bgseg_status restore(struct bgseg *core, struct stream *stream)
{
    struct header saved, own = header_of(core);
    if (!move_header(stream, &saved))
        return BGSEG_TRANSFER_FAILED;
    bool migrating = saved.version == 1;
    bool same_words =
        saved.version == own.version && saved.binning == own.binning && saved.cell == own.cell;
    if (saved.identity != own.identity || !(migrating || same_words) || saved.model != own.model ||
        saved.width != own.width || saved.height != own.height)
        return BGSEG_FOREIGN_SAVE;

    enum bgseg_status status = fetch_words(core, stream, &saved);
    if (status != BGSEG_OK) {
        bgseg_train(core);
        return status;
    }
    for (uint32_t i = 0; i < BGSEG_STATE_WORDS; i++)
        BGSEG_PORT_WRITE(core->base, BGSEG_STATE_0_REG + i, saved.state[i]);
    return BGSEG_OK;
}

static enum bgseg_status while_stopped(enum bgseg_status work(struct bgseg *, struct stream *),
                                       struct bgseg *core, bgseg_transfer *transfer, void *context)
{
    struct stream stream = {transfer, context, {0, 0}};
    uint32_t running = BGSEG_READ(core, RUN);
    enum bgseg_status status = bgseg_stop(core);
    if (status == BGSEG_OK)
        status = work(core, &stream);
    BGSEG_WRITE(core, RUN, running);
    return status;
}

enum bgseg_status bgseg_save(struct bgseg *core, bgseg_transfer *store, void *context)
{
    return while_stopped(save, core, store, context);
}

enum bgseg_status bgseg_restore(struct bgseg *core, bgseg_transfer *fetch, void *context)
{
    return while_stopped(restore, core, fetch, context);
}
