"""A real SLURM of one node on loopback, in network and mount namespaces of its own."""

import os
import shlex
import shutil
import socket
import subprocess
import sys
from pathlib import Path

import pytest

_CONFIG = """
ClusterName=test
SlurmctldHost={host}(127.0.0.1)
SlurmUser=root
AuthInfo=socket={folder}/munge.socket
StateSaveLocation={folder}/state
SlurmdSpoolDir={folder}/spool
SlurmctldPidFile={folder}/slurmctld.pid
SlurmdPidFile={folder}/slurmd.pid
SlurmctldLogFile={folder}/slurmctld.log
SlurmdLogFile={folder}/slurmd.log
JobCompType=jobcomp/filetxt
JobCompLoc={folder}/jobs.log
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
SelectType=select/cons_tres
SlurmdParameters=config_overrides
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SchedulerParameters=batch_sched_delay=0,sched_interval=1
MpiDefault=none
MinJobAge=3600
GresTypes=gpu
NodeName={host} NodeAddr=127.0.0.1 CPUs=8 RealMemory=64000 Gres=gpu:1
PartitionName=main Nodes={host} Default=YES State=UP
"""
_START = """
set -e
ip link set lo up
ip address add 127.0.0.2/8 dev lo
mount --bind {folder} /etc/slurm
munged --force --key-file {folder}/munge.key --socket {folder}/munge.socket --pid-file {folder}/munge.pid \\
    --log-file {folder}/munge.log --seed-file {folder}/munge.seed
slurmctld
slurmd
until sinfo --noheader --format %t | grep -q idle; do sleep 0.5; done
"""


def run_with_slurm(folder, script, cwd):
    """Runs a shell script beside the scheduler. Every process ends with it."""
    lacking = [name for name in ("slurmctld", "munged", "ip", "unshare") if not shutil.which(name)]
    if lacking or os.geteuid() or subprocess.run(["unshare", "--net", "--mount", "true"]).returncode:
        pytest.skip("needs root, namespaces, and Debian's slurm-wlm, munge and iproute2")
    (folder / "slurm.conf").write_text(_CONFIG.format(host=socket.gethostname().partition(".")[0], folder=folder))
    # Any device file makes a GPU that the scheduler hands out.
    (folder / "gres.conf").write_text("Name=gpu File=/dev/zero\n")
    (folder / "munge.key").write_bytes(os.urandom(128))
    (folder / "munge.key").chmod(0o600)
    namespaces = ["unshare", "--net", "--mount", "--pid", "--fork", "--kill-child", "--mount-proc"]
    finished = subprocess.run(
        [*namespaces, "bash", "-c", _START.format(folder=shlex.quote(str(folder))) + script],
        cwd=cwd,
        env=os.environ | {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        timeout=600,
    )
    assert finished.returncode == 0, finished.stdout
    return finished.stdout
