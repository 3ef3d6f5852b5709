"""The tools that reach other machines."""
