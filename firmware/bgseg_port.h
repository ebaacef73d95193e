/* All that the driver needs of its platform: register accesses, and an interrupt.
 *
 * It uses Intel's HAL where there is one, unless BGSEG_NO_HAL is defined. Otherwise it uses plain
 * volatile accesses, and polls. For anything else, define BGSEG_PORT as the name of a header of
 * your own, in quotes, which has the six names below. */
#ifndef BGSEG_PORT_H
#define BGSEG_PORT_H

#include <stdint.h>

#if defined(__has_include)
#if __has_include("sys/alt_irq.h")
#define BGSEG_HAS_HAL
#endif
#elif defined(__hal__) || defined(__nios2__)
#define BGSEG_HAS_HAL
#endif

#if defined(BGSEG_PORT)
#include BGSEG_PORT

#elif defined(BGSEG_HAS_HAL) && !defined(BGSEG_NO_HAL)
#include "io.h"
#include "sys/alt_irq.h"

#define BGSEG_PORT_READ(base, reg) ((uint32_t)IORD(base, reg))
#define BGSEG_PORT_WRITE(base, reg, value) IOWR(base, reg, value)
/* Registering fails on a Nios V/c, which has no interrupts. */
#define BGSEG_PORT_CONNECT(controller, irq, handler, context) \
    (alt_ic_isr_register(controller, irq, handler, context, 0) == 0)
typedef alt_irq_context bgseg_port_state;
#define BGSEG_PORT_LOCK() alt_irq_disable_all()
#define BGSEG_PORT_UNLOCK(state) alt_irq_enable_all(state)

#else
/* `reg` counts words of 32 bits from `base`, which must not be cached. */
#define BGSEG_PORT_READ(base, reg) (((volatile uint32_t *)(base))[reg])
#define BGSEG_PORT_WRITE(base, reg, value) (((volatile uint32_t *)(base))[reg] = (value))
/* Has `void handler(void *context)` called on that interrupt. Gives 0 if the driver must poll. */
#define BGSEG_PORT_CONNECT(controller, irq, handler, context) ((void)(controller), 0)
/* The handler may not run between these two. */
typedef int bgseg_port_state;
#define BGSEG_PORT_LOCK() 0
#define BGSEG_PORT_UNLOCK(state) ((void)(state))
#endif

#endif
