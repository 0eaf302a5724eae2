"""From the arguments of an API call to the cells that it plays."""
