import shutil
import subprocess

import pytest

pytestmark = pytest.mark.skipif(not shutil.which("bash"), reason="bash is not installed")


@pytest.fixture(autouse=True)
def programs(lab):
    lab.write("crash", "#!/bin/sh\nulimit -c 0; kill -SEGV $$\n")
    lab.write("three", "#!/bin/sh\nexit 3\n")
    lab.write("sourced", "./crash | cat\n")
    (lab.folder / "text").write_text("a\nb\n")


def test_a_killed_piece_fails_the_launch_wherever_it_is(lab):
    for script in [
        "./crash | wc -l",
        "echo a | ./crash | cat; echo done",
        "./crash\necho done",
        "./crash || true",
        "./crash && echo a; echo b",
        "if ./crash; then echo a; fi",
        "! ./crash",
        "(./crash; echo a)",
        "(./crash | cat); echo a",
        "{ ./crash; echo a; } | cat",
        "echo $(./crash)",
        "for n in 1 2; do x=$(./crash); done; echo a",
        "x=$(./crash | cat); echo a",
        "x=$(true); echo $(./crash)",
        'echo "$(echo `./crash | cat`)" $(echo b)',
        "cat <(./crash)",
        "f() { ./crash | cat; }; f",
        "for n in 1 2; do ./crash | cat; done",
        "./crash & true & wait",
        "./crash & sleep 0.1; wait; echo a",
        "./crash | cat; (echo a)",
        "./crash | cat; { echo a; } | cat",
        "eval './crash | cat'",
        "eval 'true; ./crash | cat' || [ $? -lt 126 ]",
        "eval './crash' || true",
        'line="./crash | cat"; eval "$line" >/dev/null; echo a',
        ". ./sourced; echo a",
        "./crash | cat; exit 0",
        "./crash | cat; exec true",
        "trap 'echo bye' EXIT; IFS=,; ./crash | cat",
        "for ((n = 0; n < 5000; n++)); do :; done; ./crash; echo a",
        "echo a; ./crash",
    ]:
        record = lab.launch(shell=script)
        assert record["outcome"] == "failed", script
        assert "killed by signal 11 (SIGSEGV)" in record["message"], script


@pytest.mark.parametrize(
    "script, message",
    [
        ("./crash | wc -l", "stage 1 of the pipeline that ends in `wc -l` was killed by signal 11"),
        ("no-such-program -x\necho a", "`no-such-program -x` was not found"),
        ("./missing | cat", "was not found"),
        ("no-such-program & wait", "a background job was not found"),
        ("./text | cat", "could not be executed"),
    ],
)
def test_the_message_names_the_piece(lab, script, message):
    assert message in lab.launch(shell=script)["message"]


def test_another_status_is_a_warning(lab):
    for script in [
        "grep z text | wc -l",
        "./three\necho a",
        "./three && echo a; echo b",
        "echo $(./three)",
        "cd missing; echo a",
        "./three & wait",
        "cat <missing | wc -l",
    ]:
        record = lab.launch(shell=script)
        assert record["outcome"] == "ok", script
        assert ["which the shell ignored" in it for it in record["warnings"]] == [True], script


def test_a_sound_script_does_just_what_it_does_unwatched(lab):
    for script in [
        "yes | head -1; echo $? ${PIPESTATUS[@]}",
        "./three || true; echo $?",
        "(./three || true) | cat",
        "eval './three' || echo $?; eval $(echo echo a); eval 'echo b # c'; echo '; eval d'",
        "eval 'echo '\"'\"'a  b'\"'\"",
        "./three && echo a || echo b",
        "if grep -q z text && true; then echo a; fi; [ -f missing ] && echo a; echo b",
        "while read -r line; do echo $line; done <text",
        "n=0; ((n++)); echo a b; echo $_ $# $0 $LINENO",
        "set -euo pipefail; echo $(echo a) $(echo b) | cat",
        "sleep 60 & echo a; kill $!; wait $! || :; wait",
        "sleep 60 & echo a",
        "true & true & wait -n; wait; echo $?",
        "exec > >(cat); echo a >&2",
        "cat <<END\n$(echo a)\nEND",
        "# a comment\necho a # another",
    ]:
        plain = subprocess.run(["bash", "-c", script.replace("60", "0.1")], capture_output=True)
        record = lab.launch(shell=script)
        assert (record["outcome"], record.get("warnings")) == ("ok", None), script
        assert record["stdout"] == plain.stdout.decode(), script


def test_a_pipeline_that_is_no_longer_watched_is_owned_up_to(lab):
    record = lab.launch(shell="x=$(true); for n in {1..5000}; do :; done; echo a")
    assert "warnings" not in record
    record = lab.launch(shell="for ((n = 0; n < 5000; n++)); do :; done; ./crash | cat; echo a")
    assert "set -eo pipefail" in record["warnings"][0]


def test_the_last_status_still_counts_and_no_note_outlives_its_launch(lab):
    assert lab.launch(shell="./three | cat; ./three")["message"] == "exit status 3"
    assert "warnings" not in lab.launch(shell="true | cat")


def test_a_step_fails_by_a_crash_but_may_try_a_tool_that_is_missing(lab):
    assert "`before` failed" in lab.launch(command=["true"], before="./crash | sort")["message"]
    assert lab.launch(command=["true"], before="no-such-program || true")["outcome"] == "ok"


@pytest.mark.parametrize("shell", ["sh", "bash"])
def test_a_crash_that_a_script_outlives_gets_a_warning(lab, shell):
    for line, sign in (("./crash", "'Segmentation fault'"), ("no-such-program", "not found'")):
        lab.write("script", f"{line}\necho a")
        record = lab.launch(command=[shell, "script"])
        assert record["outcome"] == "ok" and sign in record["warnings"][0]
    lab.write("script", "echo 'Killed 3 enemies; key not found' >&2")
    assert "warnings" not in lab.launch(command=[shell, "script"])
