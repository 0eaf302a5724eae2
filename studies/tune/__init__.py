"""`tune`: search for small changes to the rules that hit a target."""
