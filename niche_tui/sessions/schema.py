"""`python -m niche_tui.sessions.schema` prints the JSON Schema of a session file."""

import msgspec

from niche_tui.common import records


class Session(records.Session, kw_only=True, frozen=True):
    """A niche-tui session."""

    frames: list[records.Frame]  # type: ignore[assignment]  # decoded, so that the schema describes them


def schema() -> str:
    return msgspec.json.format(msgspec.json.encode(msgspec.json.schema(Session))).decode()


if __name__ == "__main__":
    print(schema())
