"""Sandboxed Python."""
