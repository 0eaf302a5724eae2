"""Tables and boards for Forbidden Island."""
