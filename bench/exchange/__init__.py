"""Other benchmarks' formats."""
