# From the project's root: devicebench all tools/devicebench/examples/local.yaml
version: 1
name: local

builds:
  - {name: host, kind: host}

devices:
  - {name: this computer, kind: local}

models:
  - path: data/styles/stylenet3.onnx
  - path: data/styles/stylenet9.onnx

matrix:
  precision: [fp16, fp32]
  shape: [image=1x3x128x128, image=1x3x256x256]

repeats: 3
runs: 5
warmup: 1
cooldown: 0.5
timeout: 300
reports: [json, csv, html]
