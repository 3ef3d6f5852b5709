"""Runs a model's SQL on the attached tables, and says what came of it."""
