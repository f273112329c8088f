"""From text to spans: tokens, layout, windows and decoding. Knows no UIMA and no model."""
