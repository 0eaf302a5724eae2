"""Each game's rules, policies and reports, joined into the one `GameSpec` that the API works with."""
