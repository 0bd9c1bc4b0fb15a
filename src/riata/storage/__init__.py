"""Where tables come from and go to: locations, formats, staging and commit."""
