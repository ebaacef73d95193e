/* The terminal of a Nios: Intel's JTAG UART. */
#include "terminal.h"

#include <stdint.h>

#include "io.h"
#include "system.h"

#ifndef ALT_STDOUT_IS_JTAG_UART
#error "Choose a JTAG UART as the BSP's stdout"
#endif

#define UART_DATA_REG 0
#define UART_CONTROL_REG 1
#define UART_CONTROL_WSPACE_OFST 16

bool terminal_send(char character)
{
    if (!((uint32_t)IORD(ALT_STDOUT_BASE, UART_CONTROL_REG) >> UART_CONTROL_WSPACE_OFST))
        return false;
    IOWR(ALT_STDOUT_BASE, UART_DATA_REG, (uint8_t)character);
    return true;
}
