"""The methods for one response. Each is a recipe, so each can be compared."""
