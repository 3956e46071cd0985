"""The gate: rules as data, and the verdict that they give on the metrics."""
