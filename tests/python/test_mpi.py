import os
import subprocess
import sys
from pathlib import Path

# Open MPI in a container: perhaps as root, on few cores, and through shared memory alone.
SETTINGS = {
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    "OMPI_MCA_btl": "self,vader",
    "OMPI_MCA_btl_vader_single_copy_mechanism": "none",
    "OMPI_MCA_pml": "ob1",
    "OMPI_MCA_oob_tcp_if_include": "lo",
}


def on_two_ranks(script):
    # `-m mpi4py` ends both ranks if one raises.
    command = ["mpiexec", "--oversubscribe", "-n", "2", sys.executable, "-m", "mpi4py", script]
    done = subprocess.run(
        command, env=os.environ | SETTINGS, capture_output=True, text=True, timeout=600
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_data_parallel_training():
    assert on_two_ranks(Path(__file__).with_name("ranks.py")) == "2 ranks passed\n"
