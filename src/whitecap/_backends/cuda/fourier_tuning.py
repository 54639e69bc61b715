"""Constants of the kernels around whole transforms, and of the waveforms. They change only speed."""

THREADS = 256
# Outputs of one thread in `rebin` and `overlap_add`, and in `waveform`, where more blocks overlap their work.
POINTWISE_OUTPUTS = 4
WAVEFORM_OUTPUTS = 2

TREND_SAMPLES_PER_THREAD = 16
TREND_BLOCKS_PER_PROCESSOR = 8
TREND_MOST_SHARES = 1024
# Up to this many samples for each thread, a second launch costs more than splitting the lines saves.
TREND_UNSHARED_SAMPLES = 128

PHASOR_THREADS_PER_PROCESSOR = 4096
PHASOR_LEAST_SAMPLES = 8  # of one thread
