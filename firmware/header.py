"""What follows from the register map and the parameters: two C headers and the manual's page.

python -m bgseg.firmware.header > docs/registers.md
"""

from collections.abc import Iterator, Sequence
from itertools import accumulate, groupby
from typing import Any, NamedTuple

import numpy as np

from ..export.files import templates_beside
from ..spec import adaptive, frames, paper, registers, version_1
from ..spec.errors import InputError
from ..spec.fields import Fields
from ..spec.frames import MAX_SIZE, Size
from ..spec.models import FORMATS, model_format
from ..spec.parameters import GROUPS, Parameters
from ..spec.parameters.objects import needs_size
from ..spec.passes import Pass
from ..spec.registers import REGISTERS, Field
from ..spec.site import draw_site
from ..spec.system import CPU_REGISTERS, SYSTEM_BASE
from ..spec.zones import ZONE_WORDS, zone_words


class PlacedField(NamedTuple):
    name: str
    shift: int
    bits: int
    meaning: str

    @property
    def mask(self) -> int:
        return (1 << self.bits) - 1 << self.shift

    @property
    def span(self) -> str:
        return f"{self.shift + self.bits - 1}:{self.shift}" if self.bits > 1 else str(self.shift)


def placed_fields(parts: Sequence[Field]) -> Iterator[PlacedField]:
    shifts = accumulate((part.bits for part in parts), initial=0)
    for part, shift in zip(parts, shifts, strict=False):
        yield PlacedField(part.name, shift, part.bits, part.meaning)


def register_header() -> str:
    """bgseg_regs.h, which is the same for every build."""
    words: dict[str, Fields] = {
        "SHARED": adaptive.SHARED,
        "OWN": adaptive.OWN,
        "VERSION_1": version_1.ADAPTIVE_WORD,
        "THRESHOLDS": paper.THRESHOLDS,
    }
    return _render(
        "bgseg_regs.h",
        formats=[paper.PAPER, *(model_format("adaptive", cell) for cell in adaptive.CELLS)],
        words={word: [Field(*f, "") for f in fields.items()] for word, fields in words.items()},
        version_1=version_1,
        zone_words=ZONE_WORDS,
    )


def config_header(
    parameters: Parameters, size: Size | None = None, *, on_board: bool = False
) -> str:
    """bgseg_config.h. Without a size, the application keeps the one that the core has."""
    parameters = parameters.for_size(size) if size else parameters
    if not size and needs_size(parameters):
        raise InputError("zones other than plain boxes are drawn for one frame size; give it")
    site = draw_site(parameters, size or MAX_SIZE)
    tables = {}
    if site.watched is not None:
        tables["watched"] = "uint8_t", np.packbits(site.watched, bitorder="little").tolist()
    if site.drawn.any():
        tables["drawn"] = "uint32_t", zone_words(site.drawn).tolist()
    board = {SYSTEM_BASE + r.address: r for r in CPU_REGISTERS.values() if on_board}
    return _render(
        "bgseg_config.h", parameters=parameters, site=site, tables=tables, size=size, board=board
    )


def register_page() -> str:
    """docs/registers.md. Like registers share a row, and no parameter is explained twice."""
    defaults = {name: n for model in FORMATS for name, n in Parameters(model).encode().items()}
    others = (register for register in REGISTERS.values() if register.name not in defaults)
    runs = [list(run) for _, run in groupby(others, lambda r: (r.meaning, r.parts, r.access))]
    meanings = {p.name: p.meaning for group in GROUPS for p in group.parameters}
    return _render("registers.md", defaults=defaults, formats=FORMATS, runs=runs, meanings=meanings)


def _render(name: str, **context: Any) -> str:
    templates = templates_beside(__file__)
    templates.filters["hex"] = hex
    settings = [REGISTERS[setting.name] for group in GROUPS for setting in group.settings]
    return templates.get_template(f"{name}.j2").render(
        context,
        map=registers,
        frames=frames,
        passes=Pass,
        groups=GROUPS,
        settings=settings,
        fields_of=placed_fields,
    )


if __name__ == "__main__":
    print(register_page(), end="")
