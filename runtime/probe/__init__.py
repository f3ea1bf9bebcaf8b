"""The program that runs inside the sandbox, in Hermes's interpreter.

It needs only the standard library, runs on Python 3.11 to 3.14, and imports nothing from the rest of this project.
It shares a process with the plugin, so nothing that it says is trusted, and nothing in it is a defence.
"""
