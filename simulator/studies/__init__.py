"""The methods behind compare, sweep, sensitivity, tune and calibrate. They know no game."""
