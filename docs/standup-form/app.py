import datetime
import json
import os
import pathlib

from parts import part, serve

KEPT = pathlib.Path(os.environ["TEAMROOM_APP_DATA"], "updates.json")
FORM = "Reply here with what you did, what is next and what is in your way."


def kept():
    return json.loads(KEPT.read_text()) if KEPT.exists() else {}


@part("command", "standup-form", "Ask for updates")
def ask(text, **_):
    """Ask everyone here for their update"""
    return "Choose Collect the updates in its menu when they are in.", {"post": f"**{text or 'Standup'}**\n{FORM}"}


@part("action", "standup-collect", "Collect the updates")
def collect(message, replies, space, **_):
    """Sum up the replies to a standup form"""
    if FORM not in message["text"]:
        raise ValueError("that is no standup form; /standup-form posts one")
    updates = {}
    for reply in replies:
        if "·" not in reply["from"]:
            updates.setdefault(reply["from"], []).append(" ".join(reply["text"].split()))
    if not updates:
        raise ValueError("nobody has replied yet")
    lines = {author: " ".join(texts) for author, texts in sorted(updates.items())}
    KEPT.write_text(json.dumps({**kept(), message["id"]: {"day": str(datetime.date.today()), "space": space, "updates": lines}}))
    return "", {"post": "**Updates**\n" + "\n".join(f"- {author}: {text}" for author, text in lines.items())}


def updates_in(space):
    return [(form["day"], author, text) for form in reversed(kept().values()) if form["space"] == space for author, text in form["updates"].items()]


@part("list", "standup-updates", "Updates")
def browse(space, **_):
    """Browse the updates that were collected here"""
    return "", {"items": [{"title": author, "detail": day, "text": text} for day, author, text in updates_in(space)]}


@part("tool", "updates", "Updates", takes=["space"])
def for_agents(space=""):
    """The standup updates that were collected in a space"""
    return json.dumps(updates_in(space)[:50]), {}


serve()
