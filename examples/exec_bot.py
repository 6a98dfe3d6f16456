"""Merges what it can, and keeps its big tiles low. Run: twenty48 ai bench --exec "python3 examples/exec_bot.py"."""

import json
import sys

for line in sys.stdin:
    game = json.loads(line)
    can_merge_down = any(a == b != 0 for column in zip(*game["board"]) for a, b in zip(column, column[1:]))
    order = ["down", "left", "right", "up"] if can_merge_down else ["left", "down", "right", "up"]
    print(min(game["legal_moves"], key=order.index), flush=True)
