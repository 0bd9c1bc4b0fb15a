"""Where the pieces of a plan run. Nothing here knows what a step means."""
