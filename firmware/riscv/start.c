/* From reset to `main`, with no C library. The CPU sets the stack pointer itself. */
#include "bgseg.h"

extern char __bss_start[], __bss_end[], __registers[];

int main(void);

/* The compiler may call these two at any time. */

__attribute__((used)) void *memset(void *to, int value, size_t bytes)
{
    for (char *place = to; bytes--;)
        *place++ = (char)value;
    return to;
}

__attribute__((used)) void *memcpy(void *to, const void *from, size_t bytes)
{
    typedef uint32_t __attribute__((may_alias)) word;
    char *place = to;
    const char *source = from;
    if (((uintptr_t)to | (uintptr_t)from) % sizeof(word) == 0)
        for (; bytes >= sizeof(word); bytes -= sizeof(word)) {
            *(word *)place = *(const word *)source;
            place += sizeof(word), source += sizeof(word);
        }
    while (bytes--)
        *place++ = *source++;
    return to;
}

__attribute__((section(".start"), noreturn)) void start(void)
{
    static struct bgseg core;
    memset(__bss_start, 0, (size_t)(__bss_end - __bss_start));
    bgseg_init(&core, "/dev/bgseg_0", (uintptr_t)__registers, -1, -1);
    main();
    for (;;)
        continue;
}
