"""The CPU twins of the leaf operations: int8 weights, with a scale for each row."""
