"""The gate inside other libraries' pipelines."""
