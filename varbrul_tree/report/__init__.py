"""Results as tables and documents that are ready for a paper."""
