"""A worker for cTAKES's Python Bridge to Java (PBJ), which passes XMI through a message broker."""
