"""Finding the answer in a reply that is written in English prose."""
