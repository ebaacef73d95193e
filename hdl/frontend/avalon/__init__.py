"""Adapters to Avalon interfaces."""
