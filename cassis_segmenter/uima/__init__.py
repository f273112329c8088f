"""Reading and editing UIMA CAS documents. Knows no model."""
