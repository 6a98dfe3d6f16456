"""A bot that plays over a game's socket. Run: pip install websockets; python3 examples/socket_bot.py [SERVER]"""

import json
import re
import sys
from pathlib import Path
from urllib.request import Request, urlopen

from websockets.sync.client import connect

address = (sys.argv[1] if len(sys.argv) > 1 else "http://127.0.0.1:2048").rstrip("/")
server = address if "://" in address else f"http://{address}"
api, token_file = f"{server}/api/v1", Path("socket-" + re.sub(r"\W+", "-", server) + ".token")

if not token_file.exists():
    with urlopen(f"{api}/players", b'{"bot": true}', timeout=20) as created:
        token_file.touch(mode=0o600)
        token_file.write_text(json.load(created)["token"])
headers = {"Authorization": f"Bearer {token_file.read_text().strip()}"}
with urlopen(Request(f"{api}/games", b"{}", headers), timeout=20) as created:
    game = json.load(created)

# http:// becomes ws://, and https:// becomes wss://.
with connect(f"ws{api[4:]}/games/{game['id']}/socket", additional_headers=headers) as socket:
    while game["legal_moves"]:
        direction = min(game["legal_moves"], key=["down", "left", "right", "up"].index)
        socket.send(json.dumps({"type": "move", "direction": direction, "turn": game["turn"]}))
        # A reply has the key "id". The other messages are updates, such as the game as it was when the socket opened.
        while "id" not in (reply := json.loads(socket.recv(timeout=20))):
            pass
        # A refusal of a stale move has the current game too, so play goes on from there.
        game = reply.get("game") or sys.exit(reply["detail"])
print(f"{game['player']['name']} scored {game['score']}: {server}/games/{game['id']}")
