"""Wrangle text and its syntax tree. Nothing here touches data."""
