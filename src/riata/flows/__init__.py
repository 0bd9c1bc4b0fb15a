"""Flows: their model, their folder, and the exports that they come from."""
