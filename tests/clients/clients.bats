#!/usr/bin/env bats
# P4: the recipes whose packages are too large for every run of the tests.

: "${WAIT_SECONDS:=180}"
load ../cluster/recipes
load ../cluster/command

setup_file() {
	recipes_start submitit hydra-core pytorch-cpu pytorch-lightning dask-jobqueue
}

@test "P4: a dask-jobqueue worker comes back" {
	needs_module dask_jobqueue dask-jobqueue
	# The sandbox's requeue delay is shorter than dask's own patience.
	export DASK_DISTRIBUTED__DEPLOY__LOST_WORKER_TIMEOUT=1s DASK_JOBQUEUE__SLURM__INTERFACE=lo
	export DASK_JOBQUEUE__SLURM__SCHEDULER_OPTIONS="{'dashboard_address': '127.0.0.1:0'}"
	export DASK_JOBQUEUE__SLURM__WORKER_EXTRA_ARGS="['--dashboard-address', '127.0.0.1:0']"
	drive python3 workers.py
	preempt_at_work
	assert_driver_prints 1000
	grep '^1 ' steps-0
}

# write_lightning_program STEPS_IN_AN_EPOCH
write_lightning_program() {
	cat >train_lightning.py <<-END
		import pytorch_lightning as pl
		import torch
		from model import train_one_step

		class Model(pl.LightningModule):
		    def __init__(self):
		        super().__init__()
		        self.layer = torch.nn.Linear(1, 1)

		    def training_step(self, batch):
		        train_one_step(self.global_step)
		        return self.layer(batch).sum()

		    def configure_optimizers(self):
		        return torch.optim.SGD(self.parameters())

		data = torch.utils.data.DataLoader(torch.ones($1, 1))
		pl.Trainer(max_steps=1000, enable_progress_bar=False).fit(Model(), data)
	END
}

@test "P4: PyTorch Lightning resumes from its checkpoint" {
	needs_module pytorch_lightning pytorch-lightning
	write_lightning_program 2000
	assert_script_resumes lightning.sbatch
}

@test "V6: a Lightning job with --saves-to is chosen just after it saves, and resumes" {
	needs_module pytorch_lightning pytorch-lightning
	mkdir -m 777 run
	(cd run && write_lightning_program 50)
	id=$(as_user sbatch --parsable --chdir=run --gpus=4 lightning-saves.sbatch)
	wait_until test -e steps-0
	younger=$(running low 4)
	wait_until answers true '.[0].saved_at != null' why "$id"
	saved=$(ask '.[0].saved_at' why "$id")
	written=$(stat -c %Y run/lightning_logs/*/checkpoints/epoch=0-step=50.ckpt)
	((saved >= written && saved <= written + 1)) || fail "written at $written, and saved at $saved"
	urge 4
	assert_victims "$id"
	assert_state RUNNING "$younger"
	assert_resumed steps-0
	# It saved once more on the signal, and requeued itself.
	wait_until answers true '.[0] | .saved_at >= .preempted_at' preemptions -S now-1hour -p "$BASE"
}

@test "P4: the workers of torchrun resume from their checkpoint" {
	needs_module torch pytorch-cpu
	as_user unshare -rn true || skip "needs user namespaces, since torchrun listens on every address"
	mkdir bin
	cat >bin/torchrun <<-END
		#!/bin/sh
		exec unshare -rn sh -c 'ip link set lo up && exec $(command -v torchrun) "\$@"' - "\$@"
	END
	chmod 755 bin/torchrun
	export PATH=$PWD/bin:$PATH GLOO_SOCKET_IFNAME=lo
	assert_script_resumes torchrun.sbatch
	assert_resumed steps-1
}

@test "P4: the tasks of a Hydra sweep resume from their checkpoints" {
	needs_module hydra hydra-core
	as_user python3 -c 'import hydra_plugins.hydra_submitit_launcher' ||
		skip "needs SCLASS_CLIENTS to name an environment with hydra-submitit-launcher"
	drive sh hydra.sh
	preempt_at_work steps-0 steps-1
	assert_driver_prints
	assert_resumed steps-0
	assert_resumed steps-1
}

@test "P4: a Snakemake workflow finishes, and runs no job twice at once" {
	command -v snakemake >/dev/null || skip "needs Snakemake 7, as in Debian 12's package snakemake"
	cat >Snakefile <<-END
		rule report:
		    input: "model"
		    output: "report"
		    resources: slurm_partition="$BASE", slurm_account="users"
		    shell: "cp {input} {output}"

		rule train:
		    output: "model"
		    resources: slurm_partition="$BASE", slurm_account="users"
		    shell: "echo half >{output}; seq 4 >>steps-0; mkdir once && sleep 3600; echo whole >{output}"
	END
	drive sh snakemake.sh
	preempt_at_work
	assert_driver_prints
	assert_equal "$(<report)" whole
	assert_equal "$(own_jobs -t all -q low -o %T | sort | xargs)" 'COMPLETED COMPLETED PREEMPTED'
}
