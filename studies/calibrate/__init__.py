"""`calibrate`: fit a policy's skill to logs of real plays.

A *play* is one game that people played, and its *level* is its difficulty. An *entry* is one row or record of
a log, which may or may not count as a play.

log_files.py opens each log with the reader for its format: sheets.py for CSV, or exports.py for apps' JSON
and XML. Both yield the `Entry` of entries.py. plays.py decides which entries count, and uses free_text.py to
find their levels and roles. skill_fit.py does the statistics, and study.py joins these steps with the
simulation.
"""
