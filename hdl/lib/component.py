"""The base class of our blocks."""

from typing import TYPE_CHECKING, Any

from amaranth.lib import wiring


class Component(wiring.Component):
    """An Amaranth component. Each port is declared once, in the signature, with its meaning."""

    if TYPE_CHECKING:
        # Amaranth makes an attribute of each port at run time, which a type checker cannot see.
        def __getattr__(self, port: str) -> Any: ...
