"""Snapshots of the sample sessions. After a change of look: make test ARGS=--snapshot-update, and view them."""

import pytest
from piloting import replay_app, until
from running import ROOT

TWO, MUX, MEMBER = (ROOT / "sessions" / f"sample-{name}.json" for name in ("two-niche", "mux11", "member"))


@pytest.mark.parametrize(
    ("sessions", "keys", "sign", "size", "look"),
    [
        pytest.param([TWO], ["n", "left"], "a prediction", (80, 24), {}, id="species"),
        pytest.param([TWO], ["end"], "extinct", (120, 36), {"light": True, "plain": True}, id="light-plain"),
        pytest.param([MUX], ["end"], "Niche proportions", (120, 36), {}, id="programs"),
        pytest.param([MUX, MEMBER], ["end"], "Best error", (80, 24), {}, id="side-by-side"),
        pytest.param([MEMBER], ["end", "i"], "raw fitness", (80, 24), {}, id="inspector"),
    ],
)
def test_snapshot(snap_compare, sessions, keys, sign, size, look):
    async def arrive(pilot):
        await pilot.press(*keys)
        await until(pilot, sign)

    app = replay_app(*sessions, **look)
    try:
        assert snap_compare(app, terminal_size=size, run_before=arrive)
    finally:
        app.engine.close()
