"""The names of the architectures, as recipes and model folders have them."""

BUILTIN = "builtin"
CHAR_LSTM = "char-lstm"
CHAR_LOGISTIC = "char-logistic"
WORD_SEQUENCE = "word-sequence"
PRETRAINED = "pretrained"  # a recipe names the Hugging Face encoder instead

ARCHITECTURES = (BUILTIN, CHAR_LSTM, CHAR_LOGISTIC, WORD_SEQUENCE, PRETRAINED)
