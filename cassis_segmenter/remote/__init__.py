"""Serving the annotator to other processes."""
