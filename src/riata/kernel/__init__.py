"""What each Wrangle function and step means, written once as Polars operations."""
