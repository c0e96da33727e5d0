/* Reads a constant out of a shared object that this process could not load. */
#ifndef SCLASS_ELF_SYMBOL_H
#define SCLASS_ELF_SYMBOL_H

#include <stdbool.h>
#include <stdint.h>

/* False unless the file is for this machine and exports such a 32-bit value. */
bool elf_symbol_read(const char *path, const char *name, uint32_t *value);

#endif
