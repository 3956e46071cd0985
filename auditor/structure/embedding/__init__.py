"""The AutoEmbedder, as the default recipe and the published one use it."""
