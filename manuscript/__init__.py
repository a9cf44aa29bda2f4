"""The manuscript, and the Quarto project around it."""
