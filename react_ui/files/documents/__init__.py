"""Reads a document into passages, and ranks them for a query."""
