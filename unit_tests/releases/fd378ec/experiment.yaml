version: 1
name: stored
builds:
  - {name: release, kind: ready, directory: build, commit: release}
devices:
  - {name: computer, kind: local}
models:
  - path: model.onnx
matrix:
  precision: [fp16, fp32]
repeats: 2
runs: 2
output: devicebench
