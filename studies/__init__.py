"""The designer's questions: compare, sweep, sensitivity, tune and calibrate."""
