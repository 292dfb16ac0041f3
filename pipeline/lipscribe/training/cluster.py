"""Training on several machines: one process on each, which starts one more for each device.

Lightning's own support for SLURM wants every process to be started by `srun`. DVC runs a stage
once, so that is not used.
"""

import os
import subprocess
import sys

from lightning_fabric.plugins.environments import SLURMEnvironment

from lipscribe.errors import LipscribeError
from lipscribe.settings import HardwareSettings

_ADDRESS = ("MASTER_ADDR", "MASTER_PORT", "NODE_RANK")
# Lightning's choice for a job's port, which keeps jobs on one machine apart.
_FIRST_PORT, _PORTS = 15_000, 10_000


def _number(variable: str) -> int:
    return int(os.environ.get(variable, 0))


def local_rank() -> int:
    return _number("LOCAL_RANK")


def _is_one_of_several_tasks() -> bool:
    """Whether `srun` started this stage more than once. Under DVC, each task has its own."""
    return "DVC_STAGE" not in os.environ and _number("SLURM_STEP_NUM_TASKS") > 1


def is_first_rank(hardware: HardwareSettings) -> bool:
    node = _number("NODE_RANK") or _number("GROUP_RANK")
    return not local_rank() and not (hardware.nodes > 1 and node)


def join_training(hardware: HardwareSettings, stage: str) -> bool:
    """Whether this process is to train. If not, others do, or have done."""
    if "LOCAL_RANK" in os.environ:  # Lightning or torchrun started it.
        return True
    if _is_one_of_several_tasks():
        return _join_as_task(hardware)
    if hardware.nodes == 1 or all(name in os.environ for name in _ADDRESS):
        return True
    _require_nodes(hardware, _number("SLURM_JOB_NUM_NODES"))
    _run_on_each_node(hardware.nodes, stage)
    return False


def _require_nodes(hardware: HardwareSettings, allocated: int) -> None:
    if allocated < hardware.nodes:
        raise LipscribeError(
            f"params.yaml: hardware.nodes is {hardware.nodes}, and SLURM has given {allocated}. "
            f"Ask it for more, or without it set {', '.join(_ADDRESS)} on each machine."
        )


def _join_as_task(hardware: HardwareSettings) -> bool:
    _require_nodes(hardware, _number("SLURM_STEP_NUM_NODES"))
    if hardware.nodes > 1:
        first = SLURMEnvironment.resolve_root_node_address(os.environ["SLURM_STEP_NODELIST"])
        os.environ.setdefault("MASTER_ADDR", first)
        os.environ.setdefault("MASTER_PORT", str(_FIRST_PORT + _number("SLURM_JOB_ID") % _PORTS))
        os.environ["NODE_RANK"] = os.environ["SLURM_NODEID"]
    return _number("SLURM_LOCALID") == 0 and _number("SLURM_NODEID") < hardware.nodes


def _run_on_each_node(nodes: int, stage: str) -> None:
    places = [f"--nodes={nodes}", f"--ntasks={nodes}", "--ntasks-per-node=1"]
    # The one task on a node gets all that the job has there, and a failure ends the others.
    options = ["--whole", "--cpu-bind=none", "--kill-on-bad-exit", "--export=ALL"]
    command = ["srun", *places, *options, sys.executable, "-m", "lipscribe", "stage", stage]
    environment = {name: value for name, value in os.environ.items() if name != "DVC_STAGE"}
    if subprocess.run(command, env=environment).returncode:
        raise LipscribeError(f"{stage}: failed on one of the nodes. Its message is above.")
