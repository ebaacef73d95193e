"""The firmware's layout, built as a BSP would build it."""

import shutil
from pathlib import Path

import pytest

from support.exports import DEFAULT, PLAIN, VIP, exported, load, passes

HAL = Path(__file__).parents[1] / "support/hal"
GCC = ("gcc", "-std=c99", "-Wall", "-Wextra", "-Werror", f"-I{HAL}", "-I.")

SYSTEM = """
#include "sys/alt_irq.h"
int hal_read(uintptr_t address) { return address & 0; }
void hal_write(uintptr_t address, int value) { (void)address, (void)value; }
int alt_ic_isr_register(uint32_t c, uint32_t i, alt_isr_func f, void *x, void *y)
{ return c || i || f || x || y; }
alt_irq_context alt_irq_disable_all(void) { return 0; }
void alt_irq_enable_all(alt_irq_context context) { (void)context; }
"""
INSTANCE = """
#include "{name}.h"
#define CORE_{n}_NAME "/dev/core_{n}"
#define CORE_{n}_BASE {n}
#define CORE_{n}_IRQ -1
#define CORE_{n}_IRQ_INTERRUPT_CONTROLLER_ID -1
{macro}_INSTANCE(CORE_{n}, core_{n});
static int found_{n}(void)
{{ {macro}_INIT(CORE_{n}, core_{n}); return bgseg_open(CORE_{n}_NAME) == &core_{n}; }}
"""


def copy_driver(options, bsp):
    """Gives the component's name."""
    folder, summary = exported(*options)
    calls = load(folder / f"{summary['name']}_sw.tcl")
    for kind, path in calls["add_sw_property"]:
        if kind.endswith("_source"):
            shutil.copy(folder / path, bsp)
    component = dict(load(folder / f"{summary['name']}_hw.tcl")["set_module_property"])
    driver = dict(calls["set_sw_property"])
    assert driver["hw_class_name"] == component["NAME"]
    assert driver["min_compatible_hw_version"] == component["VERSION"]
    return component["NAME"]


@pytest.mark.slow
def test_three_exports_share_one_bsp(tmp_path):
    names = [copy_driver(options, tmp_path) for options in (DEFAULT, VIP, PLAIN)]
    passes(*GCC, "-c", *tmp_path.glob("*.c"), cwd=tmp_path)
    passes("ar", "rcs", "libbsp.a", *tmp_path.glob("*.o"), cwd=tmp_path)
    instances = [
        INSTANCE.format(name=name, macro=name.upper(), n=n) for n, name in enumerate(names)
    ]
    main = "int main(void) { return found_0() + found_1() + found_2() != 3; }"
    (tmp_path / "main.c").write_text("".join([*instances, SYSTEM, main]))
    passes(*GCC, "main.c", "libbsp.a", "-o", "main", cwd=tmp_path)
    passes(tmp_path / "main")


WITHOUT_HAL = """
#include "bgseg.h"
static uint32_t registers[128] = {BGSEG_MAP_IDENTITY, BGSEG_MAP_VERSION};
static struct bgseg core;
int main(void)
{
    if (bgseg_init(&core, "core", (uintptr_t)registers, 0, 3) != BGSEG_OK)
        return 1;
    bgseg_watch(&core, BGSEG_EVENTS_FRAME_DONE_MSK, NULL, NULL);
    registers[BGSEG_EVENTS_REG] = BGSEG_EVENTS_FRAME_DONE_MSK | BGSEG_EVENTS_TRAINED_MSK;
    return bgseg_take_events(&core) != BGSEG_EVENTS_FRAME_DONE_MSK;
}
"""


def test_the_driver_builds_and_polls_without_the_hal(tmp_path):
    copy_driver(PLAIN, tmp_path)
    (tmp_path / "main.c").write_text(WITHOUT_HAL)
    options = [option for option in GCC if option != f"-I{HAL}"]
    passes(*options, *tmp_path.glob("*.c"), "-o", "main", cwd=tmp_path)
    passes(tmp_path / "main")


@pytest.mark.parametrize("options", [DEFAULT, PLAIN], ids=["default", "renamed"])
def test_the_application_needs_only_its_bsp(options, tmp_path):
    copy_driver(options, tmp_path)
    application = list((exported(*options)[0] / "app").glob("*.c"))
    (tmp_path / "hal.c").write_text(f"#include <stdint.h>\n{SYSTEM}")
    passes(*GCC, *application, *tmp_path.glob("*.c"), "-o", "app", cwd=tmp_path)
