"""The parts that several readers share: JSON records, CSV rows, numbers and names."""
