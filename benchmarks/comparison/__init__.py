"""The paper's comparison (Table 3), at any size. docs/comparison.md has the method."""
