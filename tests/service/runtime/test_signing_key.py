from contextlib import chdir

from manille.infra.signing import DEFAULT_KEY_FILE, new_key
from tests.harness import ok


def test_a_lost_key_file_is_warned_of_and_a_rotation_is_not(start_local, tmp_path):
    with chdir(tmp_path):
        node = start_local(signing_key=None).restart()
        assert "new key" not in node.log
        (tmp_path / DEFAULT_KEY_FILE).unlink()
        old, new = ok(node.restart().api.get("/v1/signing-keys"))["keys"]
        node.settings["signing_key"] = new_key()
        node.restart()
    [warning] = [line for line in node.log.splitlines() if '"level":"warning"' in line]
    assert all(part in warning for part in (old["public_key"], new["public_key"], "was lost"))
