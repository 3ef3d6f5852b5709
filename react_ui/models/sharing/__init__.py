"""Serving a model to many visitors."""
