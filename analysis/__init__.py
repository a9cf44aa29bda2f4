"""This paper's results, a file for each part."""
