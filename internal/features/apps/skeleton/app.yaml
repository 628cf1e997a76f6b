id: "APP-ID"
api: 1
version: 0.1.0
description: Says hello
command: python3 app.py
