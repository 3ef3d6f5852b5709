"""The much-used parts of standard modules that the sandbox lacks. They run inside it."""
