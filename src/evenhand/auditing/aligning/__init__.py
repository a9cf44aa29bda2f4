"""Expected sentences and rows against a document, whatever they came from."""
