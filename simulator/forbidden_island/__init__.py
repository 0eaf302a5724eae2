"""The rules of Forbidden Island, and the engine that plays it.

- What a rules file says: `settings`, with `roles`, `special_cards`, `scenario`, `layouts` and `names`.
- What a game is made of: `pieces`, `rules`, `state` and `events`.
- The rules, as kernels: `setup`, `turn`, `reach`, `legality`, `movegen`, `effects`, `chance` and `cards`.
- Simulating many games: `cell`, `engine`, `seating`, `mistakes` and `tally`, with `odds` for the policies.
- Following one game from Python: `stepping`, `position` and `notation`.
"""
