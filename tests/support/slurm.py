"""A private SLURM cluster of two nodes, whose daemons listen on the loopback address alone."""

import getpass
import os
import shlex
import shutil
import socket
import subprocess
import tempfile
from pathlib import Path

from tests.support.project import wait_until

NODES = ("alpha", "beta")
GPUS = 4
CLIENTS = (
    "sbatch",
    "srun",
    "squeue",
    "sinfo",
    "scancel",
    "scontrol",
    "sacct",
    "sacctmgr",
    "sshare",
)
DAEMONS = ("munged", "mungekey", "slurmctld", "slurmd")


def _find(program):
    return shutil.which(program, path=f"{os.environ['PATH']}:/usr/sbin:/sbin")


def why_unavailable():
    if missing := [program for program in CLIENTS + DAEMONS if not _find(program)]:
        return f"SLURM is not installed: {missing[0]} is missing"
    try:
        address = socket.gethostbyname(socket.gethostname())
    except OSError:
        address = None
    if address != "127.0.0.1":
        return "SLURM listens at the host name's address, and that is not 127.0.0.1"
    return None


def _free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


class Cluster:
    def __init__(self):
        # munged wants a short path for its socket, through folders that all may enter.
        self.folder = Path(tempfile.mkdtemp(prefix="slurm-", dir="/tmp"))
        self.folder.chmod(0o755)
        self.bin = self.folder / "bin"
        self._config = self.folder / "slurm.conf"
        self._daemons = []

    def start(self):
        folder = self.folder
        self._write_config()
        self._write_clients()
        subprocess.run([_find("mungekey"), "--create", f"--keyfile={folder}/key"], check=True)
        files = (f"--{kind}-file={folder}/{kind}" for kind in ("key", "pid", "seed"))
        self._daemon(
            "munged", "--foreground", "--origin=127.0.0.1", f"--socket={folder}/munge", *files
        )
        wait_until((folder / "munge").exists)
        self._daemon("slurmctld", "-D", "-c")
        for node in NODES:
            self._daemon("slurmd", "-D", "-N", node)
        wait_until(
            lambda: self.ask("sinfo", "-hN", "-p", "all", "-o", "%t") == ["idle"] * len(NODES)
        )

    def ask(self, client, *arguments):
        done = subprocess.run([self.bin / client, *arguments], capture_output=True, text=True)
        return done.stdout.splitlines()

    def jobs(self, states="all", show="%i"):
        return self.ask("squeue", "-h", "--sort=i", "-t", states, "-o", show)

    def drain(self):
        self.ask("scancel", "--partition=all")
        wait_until(lambda: not self.jobs("pending,running,completing"))

    def stop(self):
        for daemon in reversed(self._daemons):
            daemon.terminate()
            try:
                daemon.wait(timeout=20)
            except subprocess.TimeoutExpired:
                daemon.kill()
        shutil.rmtree(self.folder, ignore_errors=True)

    def _daemon(self, name, *arguments):
        with open(self.folder / "daemons.log", "ab") as log:
            env = os.environ | {"SLURM_CONF": str(self._config)}
            words = [_find(name), *arguments]
            self._daemons.append(
                subprocess.Popen(
                    words,
                    env=env,
                    stdin=subprocess.DEVNULL,
                    stdout=log,
                    stderr=log,
                    start_new_session=True,
                )
            )

    def _write_config(self):
        folder, host = self.folder, socket.gethostname().partition(".")[0]
        for name in ("state", *NODES):
            (folder / name).mkdir()
        settings = {
            "ClusterName": "tests",
            "SlurmctldHost": f"{host}(127.0.0.1)",
            "SlurmctldPort": _free_port(),
            "CommunicationParameters": "NoCtldInAddrAny,NoInAddrAny",
            "SlurmUser": getpass.getuser(),
            "SlurmdUser": getpass.getuser(),
            "AuthInfo": f"socket={folder}/munge",
            "StateSaveLocation": folder / "state",
            "SlurmctldPidFile": folder / "controller.pid",
            "SlurmdSpoolDir": folder / "%n",
            "SlurmdPidFile": folder / "%n.pid",
            "SlurmdParameters": "config_overrides",
            "ProctrackType": "proctrack/linuxproc",
            "SelectType": "select/cons_tres",
            "SelectTypeParameters": "CR_CPU",
            "SchedulerParameters": "batch_sched_delay=0,sched_interval=1",
            "MailProg": shutil.which("true"),
            "KillWait": 5,
            "GresTypes": "gpu",
            "PreemptType": "preempt/partition_prio",
            "PreemptMode": "CANCEL",
            "MinJobAge": 43200,
        }
        lines = [f"{key}={value}" for key, value in settings.items()]
        place = f"NodeHostname={host} NodeAddr=127.0.0.1 CPUs=2 RealMemory=4000 Gres=gpu:{GPUS}"
        lines += [f"NodeName={node} Port={_free_port()} {place}" for node in NODES]
        lines += ["PartitionName=all Nodes=ALL Default=YES"]
        lines += [f"PartitionName={node} Nodes={node}" for node in NODES]
        lines += ["PartitionName=urgent Nodes=ALL PriorityTier=9"]
        # SLURM wants a device for each GPU, and any will do.
        devices = ("null", "zero", "full", "random")[:GPUS]
        (folder / "gres.conf").write_text("".join(f"Name=gpu File=/dev/{it}\n" for it in devices))
        self._config.write_text("\n".join(lines) + "\n")

    def _write_clients(self):
        """Snakemake's plugin drops SLURM_CONF on the way to a job, but keeps the PATH."""
        self.bin.mkdir()
        for client in CLIENTS:
            call = shlex.join(["env", f"SLURM_CONF={self._config}", _find(client)])
            (self.bin / client).write_text(f'#!/bin/sh\nexec {call} "$@"\n')
            (self.bin / client).chmod(0o755)
