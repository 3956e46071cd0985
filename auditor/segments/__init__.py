"""The recommended segments, and arbitrary slices where there are none."""
