"""Adapters to AXI interfaces (Arm IHI 0022 and IHI 0051)."""
