"""The rules of Forbidden Island, and the engine that plays it.

- What a game is made of: `pieces`, `layouts`, `settings`, `rules`, `state` and `events`.
- The rules, as kernels: `setup`, `turn`, `reach`, `movegen`, `effects`, `chance` and `cards`.
- Simulating many games: `cell`, `engine`, `seating`, `mistakes` and `tally`, with `odds` for the policies.
- Following one game from Python: `stepping`, `position` and `notation`.
"""
