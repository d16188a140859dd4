"""From format 1 to format 2, on plain data. Nothing here follows later changes to a class."""
