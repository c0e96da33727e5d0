/* Reads a constant out of a shared object. */
#include "contrib/sclass/checks/elf_symbol.h"

#include <fcntl.h>
#include <link.h>
#include <string.h>
#include <unistd.h>

typedef ElfW(Ehdr) header_t;
typedef ElfW(Shdr) section_t;
typedef ElfW(Sym) symbol_t;

static bool read_at(int file, uint64_t offset, void *into, size_t size)
{
	return pread(file, into, size, (off_t) offset) == (ssize_t) size;
}

static bool read_section(int file, const header_t *header, size_t index,
			 section_t *section)
{
	return index < header->e_shnum &&
	       read_at(file, header->e_shoff + index * sizeof(*section),
		       section, sizeof(*section));
}

static bool find_symbol(int file, const header_t *header, const char *name,
			symbol_t *symbol)
{
	size_t size = strlen(name) + 1;
	section_t symbols = { 0 };
	section_t names;
	char found[64];

	for (size_t i = 0; symbols.sh_type != SHT_DYNSYM; i++)
		if (!read_section(file, header, i, &symbols))
			return false;
	if (size > sizeof(found) ||
	    !read_section(file, header, symbols.sh_link, &names))
		return false;

	for (uint64_t at = 0; at < symbols.sh_size; at += sizeof(*symbol)) {
		if (!read_at(file, symbols.sh_offset + at, symbol,
			     sizeof(*symbol)))
			return false;
		if (read_at(file, names.sh_offset + symbol->st_name, found,
			    size) &&
		    !memcmp(found, name, size))
			return true;
	}
	return false;
}

bool elf_symbol_read(const char *path, const char *name, uint32_t *value)
{
	int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	header_t header;
	section_t home;
	symbol_t symbol;

	if (file < 0)
		return false;

	bool found =
		read_at(file, 0, &header, sizeof(header)) &&
		!memcmp(header.e_ident, ELFMAG, SELFMAG) &&
		header.e_shentsize == sizeof(section_t) &&
		find_symbol(file, &header, name, &symbol) &&
		symbol.st_size == sizeof(*value) &&
		read_section(file, &header, symbol.st_shndx, &home) &&
		read_at(file, home.sh_offset + symbol.st_value - home.sh_addr,
			value, sizeof(*value));

	close(file);
	return found;
}
