"""Lines for the job's log. Each is one line with a fixed start, so a runner never reads it as a command."""

import os


def note(message: str) -> None:
    print(f"verdiff: {one_line(message)}", flush=True)


def warn(message: str) -> None:
    if os.environ.get("GITHUB_ACTIONS") == "true":
        print(f"::warning::{one_line(message).replace('%', '%25')}", flush=True)
    else:
        note(f"warning: {message}")


def one_line(text: str) -> str:
    return "".join(character if character.isprintable() else " " for character in text)
