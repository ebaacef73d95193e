"""The screen: a frame store in the SDRAM, overlays, and VGA or DVI."""
