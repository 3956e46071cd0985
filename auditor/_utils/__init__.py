"""Helpers that belong to no stage. Each module stands alone, and is imported by its own name."""
