#!/usr/bin/env python3
"""Check published models for speech against ONNX Runtime and LiteRT. Piper's voice speaks what the others hear.

The folder holds what buildutils/checks/published-language fetches. See docs/language.md.
"""

import argparse
import json
import time
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import onnxruntime
from ai_edge_litert.interpreter import Interpreter
from numpy.typing import NDArray
from pymicro_features import MicroFrontend
from scipy.signal import resample_poly
from tokenizers import Tokenizer

import texelnet

Array = NDArray[Any]

SENTENCE = "ðə kwˈɪk bɹˈaʊn fˈɑːks dʒˈʌmps ˌoʊvɚ ðə lˈeɪzi dˈɑːɡ."  # noqa: RUF001
WAKE_WORD = "hˈeɪ dʒˈɑːɹvɪs."  # noqa: RUF001
KOKORO_PHONEMES = [81, 83, 16, 53, 65, 156, 102, 53, 16, 44, 123, 156, 43, 135, 56, 16, 48, 156, 69, 158, 53, 61, 4]
RATE = 16000
FRAMES = 200


def reference(path: Path | bytes) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.log_severity_level = 3
    return onnxruntime.InferenceSession(path, options, providers=["CPUExecutionProvider"])


def judge(title: str, error: float, limit: float) -> None:
    print(f"{title}: error {error:.1e}, of {limit:.1e} allowed", flush=True)
    if not error <= limit:
        raise SystemExit(f"{title} departs from its reference")


def relative_error(actual: Array, expected: Array) -> float:
    if actual.shape != expected.shape:
        raise SystemExit(f"the shape is {actual.shape}, not {expected.shape}")
    return float(np.linalg.norm(actual - expected) / np.linalg.norm(expected))


def piper_inputs(folder: Path, phonemes: str) -> dict[str, Array]:
    numbers = json.loads((folder / "piper.onnx.json").read_text(encoding="utf-8"))["phoneme_id_map"]
    ids = [numbers[letter][0] for letter in "^_" + "_".join(phonemes) + "_$"]
    return {"input": np.array([ids]), "input_lengths": np.array([len(ids)]), "scales": np.array([0, 1, 0], np.float32)}


def spoken(folder: Path, phonemes: str, samples: int) -> Array:
    """At 16 kHz, after two seconds of silence."""
    (sound,) = reference(folder / "piper.onnx").run(None, piper_inputs(folder, phonemes))
    speech = np.pad(resample_poly(sound.flatten(), 320, 441), (2 * RATE, samples))[:samples]
    return np.asarray(speech, np.float32)


def piper(folder: Path) -> None:
    inputs = piper_inputs(folder, SENTENCE)
    (expected,) = reference(folder / "piper.onnx").run(None, inputs)
    actual = texelnet.Engine(folder / "piper.onnx", progress=False).run(inputs)["output"]
    judge("Piper", relative_error(actual, expected), 0.01)


def loudness_by_frequency(sound: Array) -> Array:
    frames = np.lib.stride_tricks.sliding_window_view(sound.flatten(), 1024)[::256]
    return np.abs(np.fft.rfft(frames * np.hanning(1024)))


def kokoro(folder: Path) -> None:
    """In unvoiced sounds, the phases of its STFT are those of rounding errors, and it goes on from those phases.

    So no two transforms give the same wave. The whole model is compared by its spectrogram, and the parts before and
    after the STFT by their values.
    """
    voice = np.fromfile(folder / "kokoro_voice.bin", np.float32).reshape(-1, 1, 256)
    ids = np.array([[0, *KOKORO_PHONEMES, 0]])
    inputs = {"input_ids": ids, "style": voice[len(KOKORO_PHONEMES)], "speed": np.ones(1, np.float32)}
    model = onnx.load(folder / "kokoro.onnx")
    (transform,) = (node for node in model.graph.node if node.op_type == "STFT")
    name, transform.output[0] = transform.output[0], "spectrum"
    model.graph.output.append(onnx.ValueInfoProto(name="spectrum"))
    handed_on = onnx.helper.make_node("Identity", ["spectrum"], [name])
    model.graph.node.append(handed_on)
    waveform, spectrum = reference(model.SerializeToString()).run(None, inputs)
    whole = texelnet.Engine(folder / "kokoro.onnx", progress=False).run(inputs)["waveform"]
    error = relative_error(loudness_by_frequency(whole), loudness_by_frequency(waveform))
    judge(f"Kokoro's spectrogram, where the wave differs by {relative_error(whole, waveform):.2f}", error, 0.1)

    model.graph.node.pop()
    model.graph.input.append(onnx.helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, spectrum.shape))
    actual = texelnet.Engine(model.SerializeToString(), progress=False).run(inputs | {name: spectrum})
    judge("Kokoro, up to its STFT", relative_error(actual["spectrum"], spectrum), 0.01)
    judge("Kokoro, from ONNX Runtime's STFT on", relative_error(actual["waveform"], waveform), 0.01)


def log_mel_spectrum(sound: Array) -> Array:
    """As Whisper's paper has it, with Slaney's scale."""
    frames = np.lib.stride_tricks.sliding_window_view(np.pad(sound, 200, "reflect"), 400)[::160][:-1]
    power = np.abs(np.fft.rfft(frames * np.hanning(401)[:-1])) ** 2
    mels = np.linspace(0, 15 + 27 * np.log(8) / np.log(6.4), 82)
    edges = np.where(mels < 15, mels * 200 / 3, 1000 * 6.4 ** ((mels - 15) / 27))
    hertz = np.linspace(0, RATE / 2, 201)
    filters = [np.interp(hertz, edges[i : i + 3], [0, 2 / (edges[i + 2] - edges[i]), 0]) for i in range(80)]
    logs = np.log10(np.maximum(np.array(filters) @ power.T, 1e-10))
    return np.asarray((np.maximum(logs, logs.max() - 8)[None] + 4) / 4, np.float32)


def whisper(folder: Path) -> None:
    start, end = [50258, 50259, 50359, 50363], 50257
    features = log_mel_spectrum(spoken(folder, SENTENCE, 30 * RATE))
    (heard,) = reference(folder / "whisper/encoder_model.onnx").run(None, {"input_features": features})
    without_cache, expected = reference(folder / "whisper/decoder_model.onnx"), list(start)
    while expected[-1] != end:
        (logits,) = without_cache.run(["logits"], {"input_ids": np.array([expected]), "encoder_hidden_states": heard})
        expected.append(int(logits[0, -1].argmax()))

    (heard,) = texelnet.Engine(folder / "whisper/encoder_model.onnx", progress=False).run(features).values()
    decoder = texelnet.Engine(
        texelnet.load_model(folder / "whisper/decoder_model_merged.onnx").decoder(1), progress=False
    )
    tokens, known = list(start), 0
    while len(tokens) < len(expected):
        inputs = {
            "input_ids": np.array([tokens[known:]]),
            "encoder_hidden_states": heard,
            "use_cache_branch": np.array([known > 0]),
            "cache_position": np.arange(known, len(tokens)),
        }
        known = len(tokens)
        tokens.append(int(decoder.run({one.name: inputs[one.name] for one in decoder.inputs})["top_tokens"][0, 0]))
    text = Tokenizer.from_file(str(folder / "whisper/tokenizer.json")).compile().decode(tokens)
    judge(f"Whisper, which hears {text!r}", float(np.mean(np.array(tokens) != expected)), 0)


def silero(folder: Path) -> None:
    sound = spoken(folder, SENTENCE, 512 * FRAMES + 64)
    session, state = reference(folder / "silero_vad.onnx"), np.zeros((2, 1, 128), np.float32)
    engine = texelnet.Engine(folder / "silero_vad.onnx", state={"stateN": "state"}, progress=False)
    pairs = []
    for start in range(0, 512 * FRAMES, 512):
        inputs = {"input": sound[None, start : start + 576], "sr": np.array(RATE)}
        expected, state = session.run(None, inputs | {"state": state})
        pairs.append((engine.run(inputs)["output"].item(), expected.item()))
    ours, theirs = np.array(pairs).T
    judge(f"Silero VAD, with speech in {(theirs > 0.5).sum()} of {FRAMES} frames", np.abs(ours - theirs).max(), 1e-3)


def wake_word(folder: Path) -> None:
    sound = (spoken(folder, WAKE_WORD, 160 * (3 * FRAMES + 4)) * 20000).astype(np.int16)
    front_end = MicroFrontend()
    rows = [row for chunk in sound.reshape(-1, 160) if (row := front_end.process_samples(chunk.tobytes()).features)]
    interpreter = Interpreter(str(folder / "hey_jarvis.tflite"))
    interpreter.allocate_tensors()
    (port,), (result,) = interpreter.get_input_details(), interpreter.get_output_details()
    scale, zero_point = port["quantization"]
    frames = np.clip(np.round(np.array(rows[: 3 * FRAMES]) / scale + zero_point), -128, 127).astype(np.int8)
    engine, pairs = texelnet.Engine(folder / "hey_jarvis.tflite", progress=False), []
    for frame in frames.reshape(-1, *port["shape"]):
        interpreter.set_tensor(port["index"], frame)
        interpreter.invoke()
        (actual,) = engine.run(frame).values()
        pairs.append((actual.item(), interpreter.get_tensor(result["index"]).item()))
    ours, theirs = np.array(pairs).T / 255
    judge(f"microWakeWord, which peaks at {theirs.max():.2f} in {len(pairs)} frames", np.abs(ours - theirs).max(), 0.05)


def main() -> None:
    trials = {trial.__name__: trial for trial in (piper, kokoro, whisper, silero, wake_word)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--only", nargs="+", choices=trials, default=list(trials))
    arguments = parser.parse_args()
    for name in arguments.only:
        start = time.perf_counter()
        trials[name](arguments.folder)
        print(f"  That took {time.perf_counter() - start:.0f} s, with building.", flush=True)


if __name__ == "__main__":
    main()
