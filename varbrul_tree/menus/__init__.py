"""Numbered menus: they ask questions, and turn the answers into steps."""
