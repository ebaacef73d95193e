/* Lines of text for a UART. Nothing here waits, even with no terminal attached: lines queue,
 * and those that find the queue full are dropped whole and counted in a later line. */
#ifndef TERMINAL_H
#define TERMINAL_H

#include <stdbool.h>

/* Queues a line. The format knows only %s, and %u for a uint32_t. */
void terminal_line(const char *format, ...);

/* Gives the UART as much as it has room for. Returns false once the queue is empty. */
bool terminal_pump(void);

/* Each kind of UART has its own. If it returns false, offer the same character again later. */
bool terminal_send(char character);

#endif
