"""The estimators: one file for each verb, over a shared regression on cell sums."""
