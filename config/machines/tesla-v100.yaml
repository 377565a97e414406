# Nominal peak rates, not measured ones, because `benchsweep calibrate` measures only CPUs.
# For another GPU, copy this file and put in the figures of its data sheet.
name: Tesla V100 PCIe
gflops: 7000
gflops_single: 14000
memory_bandwidth_mib_s: 858000  # 900 GB/s
