"""Finding the notes that the model is least sure of, to look at and to correct."""
