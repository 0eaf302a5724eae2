"""The five studies, which answer a game designer's questions: compare, sweep, sensitivity, tune, calibrate.

Each plays its games through a `StudyContext` and returns a `Study`.
"""
