import pytest


def pytest_configure(config):
    config.addinivalue_line("markers", "servers: needs Ollama, llama.cpp and a small model (make test-servers)")


def pytest_collection_modifyitems(config, items):
    if config.getoption("markexpr") != "servers":
        for item in items:
            if item.get_closest_marker("servers"):
                item.add_marker(pytest.mark.skip(reason="needs real servers: make test-servers"))
