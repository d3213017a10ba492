"""Benchmarks of raisweep. `benches/run` builds the binary and starts one of them."""
