"""Benchmarks models with texelnet on a fleet of devices."""
