"""The tools for attached tables and documents."""
