/* sclass's own files in StateSaveLocation. */
#ifndef CONTROLLER_STATE_FILE_H
#define CONTROLLER_STATE_FILE_H

/*
 * Returns 0, or -1 with errno. A crash leaves the old file or the new one.
 * It does I/O: hold no lock of slurmctld's.
 */
int state_file_replace(const char *path, const char *heading, const char *text);

#endif
