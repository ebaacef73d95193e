/* The terminal of the RISC-V CPU: the board's serial port. */
#include "bgseg.h"
#include "bgseg_config.h"
#include "terminal.h"

bool terminal_send(char character)
{
    static bool returned; /* A serial terminal needs a carriage return before each line feed. */
    struct bgseg *core = bgseg_open(NULL);
    if (!BGSEG_READ(core, BOARD_TEXT_ROOM))
        return false;
    returned = character == '\n' && !returned;
    BGSEG_WRITE(core, BOARD_TEXT, returned ? '\r' : (uint8_t)character);
    return !returned;
}
