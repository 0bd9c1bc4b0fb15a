"""Wrangle's steps: one module for each family, one declaration for each variant."""
