"""The mixed-model engine. It knows matrices, and nothing of tokens or tables."""
