"""What names a series: its parameters, machine, part and metric."""
