"""Helpers, and the much-used parts of modules that the sandbox lacks. They run inside it."""
