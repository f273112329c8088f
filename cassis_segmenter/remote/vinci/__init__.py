"""A service for UIMA's built-in Vinci client, which needs only a descriptor."""
