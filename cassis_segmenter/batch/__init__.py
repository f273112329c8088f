"""Running the annotator over files and folders."""
