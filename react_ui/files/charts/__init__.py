"""Turns the result of a query into a picture."""
