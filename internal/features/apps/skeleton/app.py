from parts import part, serve


@part("command", "APP-ID", "Say hello")
def hello(text, you, **_):
    """Say hello to you alone, or with a text post that"""
    return ("", {"post": text}) if text else (f"Hello, {you}.", {})


@part("action", "APP-ID-count", "Count its words")
def count(message, **_):
    """Count a message's words"""
    return f"{len(message['text'].split())} words.", {}


@part("list", "APP-ID-list", "Greetings")
def greetings(**_):
    """Browse greetings"""
    return "", {"items": [{"title": word, "fill": word} for word in ("Hello", "Good morning")]}


@part("tool", "shout", "Shout", takes=["text"], reads=True)
def shout(text=""):
    """Put a text in capitals"""
    return text.upper(), {}


serve()
