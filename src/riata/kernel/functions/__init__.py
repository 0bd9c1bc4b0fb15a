"""Wrangle's functions: one module for each family, one declaration for each function."""
