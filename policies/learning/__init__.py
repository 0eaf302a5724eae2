"""The trainers. They know no game."""
