"""Measured constants of binary morphology on the CPU. Costs are counted in multiplications."""

STEP_COST = 3  # what a step costs besides its neighbours, counted in neighbours
PACKING_COST = 1  # of a sample
NEIGHBOUR_COST = 3  # of a word
