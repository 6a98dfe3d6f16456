"""A bot that keeps its big tiles in a corner. Run: python3 examples/bot.py [SERVER]"""

import json
import re
import sys
from pathlib import Path
from typing import Any
from urllib.error import HTTPError
from urllib.request import Request, urlopen

SERVER = (sys.argv[1] if len(sys.argv) > 1 else "http://127.0.0.1:2048").rstrip("/")
SERVER = SERVER if "://" in SERVER else f"http://{SERVER}"
TOKEN_FILE = Path("python-" + re.sub(r"\W+", "-", SERVER) + ".token")


def post(path: str, body: dict[str, Any], token: str = "") -> Any:
    headers = {"Authorization": f"Bearer {token}"} if token else {}
    try:
        with urlopen(Request(f"{SERVER}/api/v1/{path}", json.dumps(body).encode(), headers), timeout=20) as reply:
            return json.load(reply)
    except HTTPError as refusal:
        sys.exit(refusal.read().decode())


if not TOKEN_FILE.exists():
    player = post("players", {"bot": True})
    TOKEN_FILE.touch(mode=0o600)
    TOKEN_FILE.write_text(player["token"])
token = TOKEN_FILE.read_text().strip()

game = post("games", {}, token)
while game["legal_moves"]:
    direction = min(game["legal_moves"], key=["down", "left", "right", "up"].index)
    game = post(f"games/{game['id']}/moves", {"direction": direction, "turn": game["turn"]}, token)["game"]
print(f"{game['player']['name']} scored {game['score']}: {SERVER}/games/{game['id']}")
