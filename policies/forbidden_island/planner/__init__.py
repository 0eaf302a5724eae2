"""The `planner` policy.

It has the value network price every job of the turn (a shoring, a gift, a capture, a navigation) and every
tile to end on, and finds the best way to spend its actions and a flight or a helicopter on them. After
anything that changes the prices it plans again. Discards, swims and special cards go by the same network.
"""
