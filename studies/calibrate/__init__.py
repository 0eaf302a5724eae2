"""`calibrate`: fit a policy's skill to a log of real plays."""
