"""Makes the drafts' stock phrases from the model's own turns on this project's questions.

./run eval benchmarks/sets/festival.jsonl
./run eval benchmarks/sets/visitors.jsonl
.venv/bin/python benchmarks/phrases.py festival.results.jsonl visitors.results.jsonl
"""

import json
import sys
from pathlib import Path

PHRASES = Path(__file__).parents[1] / "react_ui" / "models" / "local" / "phrases.txt"
LONGEST_TURN = 700  # longer ones go round in circles
MOST_CHARACTERS = 80_000  # the table is built at each start


def main() -> None:
    results = [
        json.loads(line) for name in sys.argv[1:] for line in Path(name).read_bytes().splitlines()
    ]
    turns = [text for result in results for text in result["trace"] if text.startswith("Thought:")]
    text = "\n".join(dict.fromkeys(turn for turn in turns if len(turn) <= LONGEST_TURN))
    PHRASES.write_text(text[:MOST_CHARACTERS].rpartition("\nThought:")[0] + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
