"""export.json: what an export's folder holds, for `regress --verilog` and for users' scripts."""

import json
from typing import Any

import numpy as np

from ..hdl.config import CoreConfig
from ..hdl.sdram.chips import CHIPS
from ..spec.colours import Colours
from ..spec.frames import Size
from ..spec.parameters import Parameters
from ..spec.pixels import PIXEL_FORMATS
from ..spec.ports import Ports
from ..spec.zones import GRID
from .components import core_interfaces
from .export import Export, Window
from .files import Files

DESCRIPTION = "export.json"


def describe(export: Export) -> dict[str, Any]:
    """Its settings, named after the options."""
    config, ports, window = export.core, export.ports, export.window
    return {
        "name": export.name,
        "model": config.parameters.model,
        "hardware": {
            "lanes": config.lanes,
            "memory": ports.memory,
            "memory_width": config.memory_width,
            "clock_mhz": export.clock_mhz,
            **({} if ports.memory == "axi" else {"chip": export.chip.name}),
        },
        "video": ports.video,
        "pixels": next(name for name, each in PIXEL_FORMATS.items() if each == config.pixels),
        "range": config.colours.range,
        "matrix": config.colours.matrix,
        "out": "overlay" if config.overlay else "classes",
        "bus": ports.bus,
        "separate_clocks": ports.separate_clocks,
        "live": ports.live,
        "labeller": config.labeller,
        **config.size._asdict(),
        "max_width": config.max_width,
        "max_fps": export.capacity.max_fps,
        "lag_lines": config.lag_lines,
        "memory_base": window.base if window else None,
        "memory_bytes": config.memory_bytes,
        "parameters": config.parameters.effective(),
    }


def description_files(export: Export) -> Files:
    interfaces = [
        {
            "name": each.name,
            "kind": each.kind,
            "clock": each.clock,
            "ports": [
                {key: value for key, value in port._asdict().items() if key != "inner"}
                for port in each.ports
            ],
        }
        for each in core_interfaces(export)
    ]
    rest = {
        "chip": export.chip.name,
        "window_reserved": not export.uses_our_controller,
        "zones": ["".join(f"{code:x}" for code in row) for row in export.core.zones],
        "interfaces": interfaces,
    }
    return {DESCRIPTION: json.dumps(describe(export) | rest, indent=1) + "\n"}


def read_description(text: bytes) -> Export:
    it = json.loads(text)
    hardware, base = it["hardware"], it["memory_base"]
    zones = [int(digit, 16) for row in it["zones"] for digit in row]
    config = CoreConfig(
        Parameters(it["model"], it["parameters"]),
        size=Size(it["width"], it["height"]),
        max_width=it["max_width"],
        lanes=hardware["lanes"],
        memory_width=hardware["memory_width"],
        memory_bytes=it["memory_bytes"],
        labeller=it["labeller"],
        pixels=PIXEL_FORMATS[it["pixels"]],
        zones=np.array(zones, np.uint8).reshape(GRID.shape),
        colours=Colours(it["range"], it["matrix"]),
        overlay=it["out"] == "overlay",
    )
    ports = Ports(it["video"], it["bus"], hardware["memory"], it["separate_clocks"], it["live"])
    window = None if base is None else Window(base, it["window_reserved"])
    return Export(it["name"], config, ports, CHIPS[it["chip"]], hardware["clock_mhz"], window)
