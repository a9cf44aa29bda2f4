"""Ollama and llama.cpp's server on loopback, each with the same small open model."""

import contextlib
import json
import os
import signal
import socket
import subprocess
import time

import requests

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
NAME = "small"
CONTEXT_LENGTH = 512

_CHAT_TEMPLATE = (
    "{{ range .Messages }}<|im_start|>{{ .Role }}\n{{ .Content }}<|im_end|>\n{{ end }}<|im_start|>assistant\n"
)


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@contextlib.contextmanager
def serving(arguments, health, log, environment=None):
    # In a session of its own, since a launcher and the server's workers must end with it.
    with log.open("w") as output:
        process = subprocess.Popen(arguments, env=environment, stdout=output, stderr=output, start_new_session=True)
    try:
        deadline = time.monotonic() + 120
        while not is_ready(health):
            assert process.poll() is None and time.monotonic() < deadline, log.read_text()[-2_000:]
            time.sleep(0.2)
        yield
    finally:
        with contextlib.suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()


def is_ready(url):
    try:
        return requests.get(url, timeout=5).ok
    except requests.RequestException:
        return False


def weights_in(store):
    (manifest,) = (path for path in (store / "manifests").rglob("*") if path.is_file())
    layers = json.loads(manifest.read_text())["layers"]
    (digest,) = (layer["digest"] for layer in layers if layer["mediaType"].endswith(".model"))
    return store / "blobs" / digest.replace(":", "-")


@contextlib.contextmanager
def both_servers(folder):
    """Yields each server's address. Ollama converts the model, and llama.cpp reads the file that it made."""
    from huggingface_hub import snapshot_download

    snapshot_download(MODEL, local_dir=folder / "model", allow_patterns=["*.json", "model.safetensors", "merges.txt"])
    (folder / "Modelfile").write_text(f'FROM ./model\nTEMPLATE """{_CHAT_TEMPLATE}"""\nPARAMETER num_thread 1\n')
    ollama, port = f"127.0.0.1:{free_port()}", free_port()
    environment = os.environ | {
        "OLLAMA_HOST": ollama,
        "OLLAMA_NO_CLOUD": "1",
        "OLLAMA_MODELS": str(folder / "store"),
        "OLLAMA_CONTEXT_LENGTH": str(CONTEXT_LENGTH),
    }
    with serving(["ollama", "serve"], f"http://{ollama}", folder / "ollama.log", environment):
        # conda-forge's llama.cpp uses no vector instructions past SSE3, which makes 16-bit weights five times slower.
        create = ["ollama", "create", NAME, "--quantize", "q8_0"]
        subprocess.run(create, cwd=folder, env=environment, check=True, capture_output=True)
        weights = weights_in(folder / "store")
        arguments = ["llama-server", "--model", weights, "--alias", NAME, "--host", "127.0.0.1", "--port", str(port)]
        arguments += ["--ctx-size", str(CONTEXT_LENGTH), "--parallel", "1", "--threads", "1", "--offline"]
        arguments += ["--chat-template", "chatml"]
        with serving(arguments, f"http://127.0.0.1:{port}/health", folder / "llama.log"):
            yield {"ollama": f"http://{ollama}/v1", "llama.cpp": f"http://127.0.0.1:{port}/v1"}
