"""Times ONNX Runtime's WebGPU provider. native.py runs this with that build of ONNX Runtime on its path."""

import json
import sys
import time

import numpy as np
import onnxruntime

CHOICES = {"preferredLayout": ["NHWC", "NCHW"], "validationMode": ["disabled", "basic"]}
PROVIDER = "WebGpuExecutionProvider"


def main() -> None:
    model, input_file, settings, runs, output_file = sys.argv[1:]
    options = onnxruntime.SessionOptions()
    options.log_severity_level = 3
    options.add_session_config_entry("session.disable_cpu_ep_fallback", "1")
    session = onnxruntime.InferenceSession(model, options, providers=[(PROVIDER, json.loads(settings))])
    if session.get_providers()[0] != PROVIDER:
        sys.exit("the WebGPU provider did not start")
    feed = {session.get_inputs()[0].name: np.load(input_file)}
    np.save(output_file, session.run(None, feed)[0])
    times = []
    for _ in range(int(runs)):
        start = time.perf_counter()
        session.run(None, feed)
        times.append(1000 * (time.perf_counter() - start))
    print(json.dumps({"frames_ms": times, "device": f"Vulkan, from ONNX Runtime {onnxruntime.__version__}"}))


if __name__ == "__main__":
    main()
