-- A site's own rules: it routes one job, demotes one, and writes on another.
function slurm_job_submit(job)
	if job.name == "borrow" then
		job.partition = "shared"
		slurm.log_user("site: sent to shared")
	elseif job.name == "demoted" then
		job.qos = "low"
	elseif job.name == "noted" then
		job.admin_comment = "site note [sclass preemptions=3 since=1 v=1]"
	end
	return slurm.SUCCESS
end

function slurm_job_modify()
	return slurm.SUCCESS
end
