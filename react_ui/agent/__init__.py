"""The loop, and the three kinds of work that it does."""
