"""Turns a Run into the messages that the model reads."""
