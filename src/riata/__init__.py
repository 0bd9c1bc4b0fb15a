"""Runs Dataprep flows and Wrangle recipes on your own machine."""
