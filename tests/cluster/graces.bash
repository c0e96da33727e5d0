# Victims that answer their signal.

load "${BASH_SOURCE[0]%/*}/own_queues"

# saver EXIT_STATUS [SBATCH OPTION]...: a running low job whose step exits on the grace signal.
saver() {
	local id
	id=$(job low 8 "${@:2}" --wrap "exec srun bash -c '
		trap \"exit $1\" TERM
		touch ready-\$SLURM_JOB_ID-\${SLURM_RESTART_COUNT:-0}
		sleep 3600 & wait'")
	wait_until test -e "ready-$id-0" && echo "$id"
}

# urge [GPUS]: a high job that takes the GPUs, and gives them back at once.
urge() {
	as_user timeout "$WAIT_SECONDS" srun -Q -p "$BASE" --qos=high "--gres=gpu:${1:-8}" true
}
