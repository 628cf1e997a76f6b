id: standup-form
api: 1
version: 1.0.0
description: Collects people's updates
command: python3 app.py
