#!/bin/bash
# A job that survives preemption: it saves on the grace signal and resumes.
#
#   sbatch checkpoint.sbatch [STEPS]
#
# Replace train() with your program, and keep the rest.
#SBATCH --job-name=checkpoint
#SBATCH --comment=priority_class=low
#SBATCH --gpus=1
#SBATCH --ntasks=1
#SBATCH --requeue
#SBATCH --open-mode=append
set -eu

# A rename is all or nothing, so being killed here keeps the last checkpoint.
save() {
	echo "$2" >"$1.new"
	mv "$1.new" "$1"
	echo "saved step $2"
}

train() {
	local steps=$1 checkpoint=$2 step=0 stop=

	# The handler only takes note: state is saved between steps.
	trap 'stop=yes' TERM

	if [[ -e $checkpoint ]]; then
		step=$(<"$checkpoint")
	fi
	echo "starting from step $step"

	while ((step < steps)) && [[ ! $stop ]]; do
		sleep 1 || continue # one step of work; redone if interrupted
		step=$((step + 1))
		echo "step $step"
		# A node that fails gives no signal.
		if ((step % 60 == 0)); then
			save "$checkpoint" "$step"
		fi
	done
	save "$checkpoint" "$step"
}

# Without a grace, this shell gets SIGTERM too. It must outlive the save.
trap : TERM

# The signal that begins a grace goes to job steps, so the work runs under srun.
# A requeued job keeps its id, and so finds its checkpoint.
export -f save train
srun bash -ec 'train "$@"' train "${1:-600}" "checkpoint-$SLURM_JOB_ID"
