"""Times a decoder on ONNX Runtime's WebGPU provider, as `texelnet bench` does. language_peer.py runs this."""

import json
import os
import sys
import time
from statistics import median

import numpy as np
import onnxruntime

PROVIDER = "WebGpuExecutionProvider"


class Text:
    """The cache stays on the device."""

    def __init__(self, session: onnxruntime.InferenceSession) -> None:
        self.session = session
        self.length = 0
        self.next = 0
        self.pasts = {
            one.name: onnxruntime.OrtValue.ortvalue_from_numpy(np.zeros((1, one.shape[1], 0, 64), np.float32))
            for one in session.get_inputs()
            if one.name.startswith("past")
        }

    def add(self, tokens: list[int]) -> float:
        """Gives the seconds until the next token is known."""
        start = time.perf_counter()
        self.length += len(tokens)
        binding = self.session.io_binding()
        binding.bind_cpu_input("input_ids", np.array([tokens]))
        binding.bind_cpu_input("attention_mask", np.ones((1, self.length), np.int64))
        binding.bind_output("logits", "cpu")
        for name, past in self.pasts.items():
            binding.bind_ortvalue_input(name, past)
            binding.bind_output(name.replace("past_key_values", "present"), "webgpu")
        self.session.run_with_iobinding(binding)
        logits, *presents = binding.get_outputs()
        self.pasts = dict(zip(self.pasts, presents, strict=True))
        self.next = int(logits.numpy()[0, -1].argmax())
        return time.perf_counter() - start


def main() -> None:
    model, prompt, runs = sys.argv[1], [1] * int(sys.argv[2]), int(sys.argv[3])
    options = onnxruntime.SessionOptions()
    options.log_severity_level = 3
    session = onnxruntime.InferenceSession(model, options, providers=[(PROVIDER, {"validationMode": "disabled"})])
    if session.get_providers()[0] != PROVIDER:
        sys.exit("the WebGPU provider did not start")
    Text(session).add(prompt)
    text = Text(session)
    prompt_seconds = text.add(prompt)
    seconds = [text.add([text.next]) for _ in range(runs + 2)][2:]
    print(json.dumps({"prompt_tokens_per_s": len(prompt) / prompt_seconds, "tokens_per_s": 1 / median(seconds)}))
    sys.stdout.flush()
    os._exit(0)  # The provider crashes if Python frees its session before its tensors.


if __name__ == "__main__":
    main()
