import os
import subprocess
import sys

# Each process notes when it is inside the compiler, where the cache is read and written.
COMPILE = """
import sys, time
from numba.core.compiler_lock import global_compiler_lock
from speechmarker.compiling import njit

print("ready", flush=True)
sys.stdin.read()
with global_compiler_lock:
    started = time.monotonic()
    assert njit(lambda x: x + 1)(1) == 2
    print(started, time.monotonic())
"""


def test_processes_take_turns_at_the_compiler(tmp_path):
    options = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "env": os.environ | {"HOME": str(tmp_path)}}
    processes = [subprocess.Popen([sys.executable, "-c", COMPILE], text=True, **options) for _ in range(2)]
    assert [process.stdout.readline() for process in processes] == ["ready\n"] * 2
    for process in processes:
        process.stdin.close()
    first, second = sorted([float(each) for each in process.stdout.read().split()] for process in processes)
    assert [process.wait() for process in processes] == [0, 0]
    assert first[1] <= second[0]


def test_compiling_needs_no_home(tmp_path):
    (home := tmp_path / "a file").touch()
    subprocess.run([sys.executable, "-c", COMPILE], input=b"", env=os.environ | {"HOME": str(home)}, check=True)
