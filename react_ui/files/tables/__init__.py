"""Reads a table as people really save it, and stores it with a type for each column."""
