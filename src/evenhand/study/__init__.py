"""What is asked: the study file, its profiles, and its prompts with their hashes."""
