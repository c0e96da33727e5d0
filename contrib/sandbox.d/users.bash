# Acting as a sandbox's users; for the demo and the tests.

# Run a command as a user with no rights in Slurm. Without root there is only
# one user, who is the admin too.
as_user() {
	run_as "$SANDBOX_USER" "$@"
}

run_as() {
	if ((EUID == 0)); then
		setpriv --reuid="$1" --regid="$(id -g "$1")" --clear-groups \
			env HOME="${SANDBOX-}/work" USER="$1" LOGNAME="$1" TMPDIR=/tmp "${@:2}"
	else
		"${@:2}"
	fi
}
