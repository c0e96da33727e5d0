/* The QOS, and what this user may do, as the controller holds them. */
#include "contrib/sclass/slurm/rights.h"

#include <string.h>
#include <unistd.h>

#include "contrib/sclass/slurm/api.h"
#include "contrib/sclass/slurm/users.h"

void rights_load(rights_t *rights, const slurm_conf_t *conf,
		 bool with_associations)
{
	assoc_mgr_info_request_msg_t request = {
		.flags = ASSOC_MGR_INFO_FLAG_QOS | ASSOC_MGR_INFO_FLAG_USERS |
			 (with_associations ? ASSOC_MGR_INFO_FLAG_ASSOC : 0),
		.user_list = slurm_list_create(NULL),
	};
	assoc_mgr_info_msg_t *held = NULL;

	slurm_list_append(request.user_list, (void *) user_name(getuid()));
	api_enter();
	if (slurm_load_assoc_mgr_info(&request, &held))
		held = NULL;
	api_leave();
	slurm_list_destroy(request.user_list);

	void **users = api_list_items(held ? held->user_list : NULL);
	const slurmdb_user_rec_t *user = *users;

	*rights = (rights_t){
		.message = held,
		.qos = (void *) api_list_items(held ? held->qos_list : NULL),
		.associations =
			(void *) api_list_items(held ? held->assoc_list : NULL),
		.default_account = user ? user->default_acct : NULL,
		.is_operator =
			!getuid() || getuid() == conf->slurm_user_id ||
			(user && user->admin_level >= SLURMDB_ADMIN_OPERATOR),
	};
	free((void *) users);
}

void rights_destroy(rights_t *rights)
{
	free((void *) rights->qos);
	free((void *) rights->associations);
	slurm_free_assoc_mgr_info_msg(rights->message);
}

const slurmdb_qos_rec_t *rights_qos(const rights_t *rights, const char *name)
{
	for (slurmdb_qos_rec_t **qos = rights->qos; name && *qos; qos++)
		if (!strcasecmp((*qos)->name, name))
			return *qos;
	return NULL;
}

const slurmdb_assoc_rec_t *rights_association(const rights_t *rights,
					      const char *account,
					      const char *partition)
{
	const slurmdb_assoc_rec_t *general = NULL;

	for (slurmdb_assoc_rec_t **at = rights->associations; account && *at;
	     at++) {
		if (!(*at)->user || !(*at)->acct ||
		    strcasecmp((*at)->acct, account) != 0)
			continue;
		if (!(*at)->partition)
			general = *at;
		else if (!strcasecmp((*at)->partition, partition))
			return *at;
	}
	return general;
}

bool rights_grant(const slurmdb_assoc_rec_t *association,
		  const slurmdb_qos_rec_t *qos)
{
	bitstr_t *granted =
		association->usage ? association->usage->valid_qos : NULL;

	return granted && qos->id < slurm_bit_size(granted) &&
	       slurm_bit_test(granted, qos->id);
}
