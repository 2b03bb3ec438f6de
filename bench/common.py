"""What the benchmark scripts share."""

import json
import os
import subprocess
from pathlib import Path
from typing import Any

BUILD = Path(os.environ.get("HEADROOM_BUILD", Path(__file__).resolve().parents[1] / "build"))

Record = dict[str, Any]


def output_of(*command: object) -> str:
    words = [str(word) for word in command]
    return subprocess.run(words, stdout=subprocess.PIPE, text=True, check=True).stdout


def measure(*arguments: object) -> list[Record]:
    """The lines of results that a headroom command writes."""
    text = output_of(BUILD / "bin" / "headroom", *arguments, "--json", "-")
    return [json.loads(line) for line in text.splitlines()]


def headline(lines: list[Record], name: str, **params: object) -> Record:
    """The first headline of that name whose parameters include those given."""
    return next(
        line
        for line in lines
        if line.get("name") == name
        and "headline" in line
        and params.items() <= line["params"].items()
    )
