"""Results as figures, each with a view for the terminal and one for print."""
