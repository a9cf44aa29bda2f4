"""The same requests through inspect-ai. Prints requests a second. Usage: inspect_peer.py URL PROMPTS.json"""

import json
import sys
import tempfile
import time
from pathlib import Path

import inspect_ai
from inspect_ai.dataset import Sample
from inspect_ai.model import get_model

url, prompts = sys.argv[1], json.loads(Path(sys.argv[2]).read_text())
model = get_model("openai-api/loopback/model", base_url=url, api_key="none")
task = inspect_ai.Task([Sample(prompt) for prompt in prompts])
with tempfile.TemporaryDirectory() as logs:
    start = time.perf_counter()
    (log,) = inspect_ai.eval(task, model, max_connections=64, max_tokens=2048, log_dir=logs, display="none")
    elapsed = time.perf_counter() - start
    assert log.status == "success", log.error
print(len(prompts) / elapsed)
