#!/bin/bash
# A Jupyter server on a GPU node:
#
#	sbatch jupyter.sbatch
#	cat jupyter-JOBID.txt     # once it runs: how to connect
#
# In a base queue, workload=jupyter makes it a high job unless you give it a
# class. Options after the script's name go to Jupyter.

#SBATCH --job-name=jupyter
#SBATCH --comment=workload=jupyter
#SBATCH --gpus=1
#SBATCH --time=8:00:00
#SBATCH --output=jupyter-%j.log
# A server that came back by itself would hold a GPU with nobody at it.
#SBATCH --no-requeue

set -euo pipefail

port=$((20000 + SLURM_JOB_ID % 10000))
JUPYTER_TOKEN=$(od -An -N24 -tx1 /dev/urandom | tr -d ' \n')
export JUPYTER_TOKEN

# The token is a password: it stays out of the log and off the command line.
(
	umask 077
	cat >"jupyter-$SLURM_JOB_ID.txt" <<END
On your own computer, run
  ssh -N -L $port:127.0.0.1:$port -J $SLURM_SUBMIT_HOST $SLURMD_NODENAME
and open
  http://127.0.0.1:$port/?token=$JUPYTER_TOKEN
END
)

exec jupyter lab --no-browser --ip=127.0.0.1 --port="$port" --port-retries=0 "$@"
