#include "terminal.h"

#include <stdarg.h>
#include <stdint.h>

#define QUEUE_BYTES 1024u /* A power of two. */

static char queue[QUEUE_BYTES];
static uint32_t sent, queued; /* They count characters, and wrap. */
static uint32_t dropped;

static void put(char character)
{
    if (queued - sent < QUEUE_BYTES)
        queue[queued % QUEUE_BYTES] = character;
    queued++;
}

static void put_number(uint32_t number)
{
    char digits[10], *end = digits;
    do
        *end++ = (char)('0' + number % 10);
    while (number /= 10);
    while (end != digits)
        put(*--end);
}

static void put_text(const char *text)
{
    while (*text)
        put(*text++);
}

/* Ends the line that began at `start`, or takes it back if it did not fit. */
static bool end_line(uint32_t start)
{
    put('\n');
    if (queued - sent <= QUEUE_BYTES)
        return true;
    queued = start;
    return false;
}

static bool own_up(void)
{
    uint32_t start = queued;
    if (dropped) {
        put_text("lines dropped while no terminal listened: ");
        put_number(dropped);
        if (end_line(start))
            dropped = 0;
    }
    return !dropped;
}

void terminal_line(const char *format, ...)
{
    if (!own_up()) {
        dropped++;
        return;
    }
    uint32_t start = queued;
    va_list arguments;
    va_start(arguments, format);
    for (; *format; format++) {
        if (*format != '%')
            put(*format);
        else if (*++format == 's')
            put_text(va_arg(arguments, const char *));
        else
            put_number(va_arg(arguments, uint32_t));
    }
    va_end(arguments);
    dropped += !end_line(start);
}

bool terminal_pump(void)
{
    if (sent == queued)
        own_up();
    if (sent == queued)
        return false;
    while (sent != queued && terminal_send(queue[sent % QUEUE_BYTES]))
        sent++;
    return true;
}
