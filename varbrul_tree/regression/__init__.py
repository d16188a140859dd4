"""Design matrices, plain and mixed models, stepwise runs and factor weights."""
