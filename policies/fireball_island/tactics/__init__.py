"""How every trained strategy plays. A strategy only says what it wants, by filling in Aims each turn."""
