"""Simulated data, a loopback server and other tools shared by the tests and benchmarks."""
