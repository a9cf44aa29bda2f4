"""The ledger of reported numbers, the words around them, and the figures."""
