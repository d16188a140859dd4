"""Token files in and out."""
