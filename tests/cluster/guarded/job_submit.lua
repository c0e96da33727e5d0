-- A site's rules for QOS. Jobs choose among them by their names.
local function guard(job, name)
	if job.qos == "high" and name ~= "approved" then
		slurm.log_user("site: high needs approval")
		return slurm.ERROR
	end
	return slurm.SUCCESS
end

function slurm_job_submit(job)
	local default = string.match(job.name or "", "^default%-(.*)")
	if default then
		job.qos = job.qos or default
		return slurm.SUCCESS
	elseif job.name == "demoted" then
		job.qos = "low"
	elseif job.name == "borrow" then
		job.partition = "shared"
	elseif job.name == "return" then
		job.partition = "main"
	end
	return guard(job, job.name)
end

function slurm_job_modify(update, job)
	return guard(update, job.name)
end
