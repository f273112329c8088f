"""The `cassis-segment` command. Nothing outside this package prints."""
