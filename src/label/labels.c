// SPDX-License-Identifier: GPL-2.0-or-later
#include "config.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/nls.h"
#include "label/guest_files.h"
#include "label/labels.h"
#include "label/machine.h"

/* On x86-64 and RISC-V the kernel's image lies in here, and its modules do not. */
#define IMAGE_WINDOW      UINT64_C(0xffffffff80000000)
#define IMAGE_WINDOW_SIZE UINT64_C(0x40000000)
/* But without KASLR, the modules of x86-64 begin halfway. */
#define FIXED_MODULES      (IMAGE_WINDOW + IMAGE_WINDOW_SIZE / 2)
#define FIXED_MODULES_SIZE UINT64_C(0x4000000)
/* So many PCs in that window and in no function show that the file is not this boot's. */
#define STRAY_PCS_MIN 4

struct labels {
	struct label_options options;
	pthread_mutex_t lock;
	struct guest_files files;
	struct guest_file *kallsyms, *vmlinux; /* of the options */
};

static int read_given(const char *path, enum guest_file_kind kind, struct guest_file **file,
		      struct error *error)
{
	int fd;

	if (!path)
		return 0;
	fd = open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY);
	if (fd < 0)
		return error_errno(error, errno, _("cannot open %s"), path);
	*file = guest_file_read(fd, path, kind);
	close(fd);
	return 0;
}

/* NULL if there is no memory for it. */
static struct guest_file *read_kallsyms_text(const char *text)
{
	int fd = memfd_create("kallsyms", MFD_CLOEXEC);
	struct guest_file *file = NULL;

	if (fd < 0)
		return NULL;
	if (pwrite(fd, text, strlen(text), 0) == (ssize_t)strlen(text))
		file = guest_file_read(fd, "kallsyms", GUEST_KALLSYMS);
	close(fd);
	return file;
}

static int check_folder(const char *path, struct error *error)
{
	int fd = open(path, O_PATH | O_DIRECTORY | O_CLOEXEC);

	if (fd < 0)
		return error_errno(error, errno, _("cannot open the folder %s"), path);
	close(fd);
	return 0;
}

struct labels *labels_new(const struct label_options *options, struct error *error)
{
	struct labels *labels = xcalloc(1, sizeof(*labels));

	labels->options = *options;
	if (!options->folder)
		labels->options.folder = GUEST_FILES_DEFAULT;
	pthread_mutex_init(&labels->lock, NULL);
	if ((options->folder && check_folder(options->folder, error)) ||
	    read_given(options->kallsyms, GUEST_KALLSYMS, &labels->kallsyms, error) ||
	    read_given(options->vmlinux, GUEST_VMLINUX, &labels->vmlinux, error)) {
		labels_free(labels);
		return NULL;
	}
	if (options->kallsyms_text && !options->folder && !options->kallsyms && !options->vmlinux)
		labels->kallsyms = read_kallsyms_text(options->kallsyms_text);
	return labels;
}

void labels_free(struct labels *labels)
{
	if (!labels)
		return;
	guest_files_release(&labels->files);
	guest_file_free(labels->kallsyms);
	guest_file_free(labels->vmlinux);
	pthread_mutex_destroy(&labels->lock);
	free(labels);
}

/* The first problem stands. */
PRINTF_LIKE(2, 3) static void complain(struct guest_labels *guest, const char *format, ...)
{
	va_list args;

	if (*guest->problem)
		return;
	va_start(args, format);
	vsnprintf(guest->problem, sizeof(guest->problem), format, args);
	va_end(args);
}

static void begin(struct guest_labels *guest, struct labels *labels,
		  const struct snapshot *snapshot, const struct vm *vm)
{
	*guest = (struct guest_labels){ .labels = labels, .snapshot = snapshot, .vm = vm };
	if (labels)
		pthread_mutex_lock(&labels->lock);
}

void guest_labels_close(struct guest_labels *guest)
{
	if (!guest->labels)
		return;
	guest_files_sweep(&guest->labels->files);
	pthread_mutex_unlock(&guest->labels->lock);
}

/* @given, or else the guest's own. NULL if there is none that can be used. */
static const struct guest_file *usable(struct guest_labels *guest, enum guest_file_kind kind,
				       const struct guest_file *given)
{
	struct labels *labels = guest->labels;
	const struct guest_file *file =
		given ? given
		      : guest_files_get(&labels->files, labels->options.folder, guest->vm->name,
					kind);

	if (!file || !file->problem)
		return file;
	complain(guest, "%s.", file->problem);
	return NULL;
}

void guest_labels_open_devices(struct guest_labels *guest, struct labels *labels,
			       const struct snapshot *snapshot, const struct vm *vm)
{
	static const enum guest_file_kind kinds[] = { GUEST_MTREE, GUEST_IOMEM, GUEST_IOPORTS };

	begin(guest, labels, snapshot, vm);
	for (size_t i = 0; labels && i < ARRAY_SIZE(kinds); i++) {
		const struct guest_file *file = usable(guest, kinds[i], NULL);

		guest->regions[i] = file ? file->regions : NULL;
	}
}

static const struct machine *machine_of(const struct guest_labels *guest)
{
	return *guest->vm->machine.vmm || !guest->labels ? &guest->vm->machine
							 : &guest->labels->options.machine;
}

bool guest_labels_has_machine(const struct guest_labels *guest)
{
	return *machine_of(guest)->vmm;
}

bool guest_labels_device(const struct guest_labels *guest, const struct access *access,
			 struct device *device)
{
	const struct machine_guest machine = {
		.arch = guest->snapshot->host.arch,
		.machine = machine_of(guest),
		.nr_vcpus = guest->vm->owned,
		.may_have_more_vcpus = guest->vm->started == UNKNOWN,
	};
	enum certainty found = machine_find_device(&machine, access, device);

	for (size_t i = 0; found != DEVICE_FIXED && i < ARRAY_SIZE(guest->regions); i++)
		if (regions_find_device(guest->regions[i], access, device))
			return true;
	return found != DEVICE_UNKNOWN;
}

bool guest_labels_symbol(const struct guest_labels *guest, uint64_t pc, char text[SYMBOL_TEXT_MAX])
{
	/* A vmlinux knows where each function ends, and a kallsyms may be only a few lines. */
	return symbols_find(guest->linked, pc - guest->offset, text) ||
	       symbols_find(guest->running, pc, text);
}

bool guest_labels_has_symbols(const struct guest_labels *guest)
{
	return guest->running || guest->linked;
}

/* What the guest's exits in its kernel say of the symbols. */
struct fit {
	uint64_t named, unnamed, stray; /* exits; the stray ones are among the unnamed */
	uint64_t stray_pcs[STRAY_PCS_MIN];
	size_t nr_stray_pcs;
};

static void try_pc(const struct guest_labels *guest, uint64_t pc, uint64_t exits, struct fit *fit)
{
	if (pc == UNKNOWN)
		return;
	if (guest_labels_symbol(guest, pc, NULL)) {
		fit->named += exits;
		return;
	}
	/* The rest is the firmware's or a program's. */
	if (pc >> 63)
		fit->unnamed += exits;
	if (pc - IMAGE_WINDOW >= IMAGE_WINDOW_SIZE || pc - FIXED_MODULES < FIXED_MODULES_SIZE)
		return;
	fit->stray += exits;
	for (size_t i = 0; i < fit->nr_stray_pcs; i++)
		if (fit->stray_pcs[i] == pc)
			return;
	if (fit->nr_stray_pcs < STRAY_PCS_MIN)
		fit->stray_pcs[fit->nr_stray_pcs++] = pc;
}

static bool symbols_fit(const struct guest_labels *guest)
{
	struct fit fit = { 0 };

	vm_for_each_vcpu(vcpu, guest->vm) {
		packed_rows_skim_each(cursor, vcpu->rows[DIM_PC])
			if (cursor.row.cause)
				try_pc(guest, count_row_number(&cursor.row), cursor.row.stats.exits,
				       &fit);
		/* An older log has no PCs but these. */
		for (size_t i = 0; !vcpu->rows[DIM_PC] && i < vcpu->lists.nr_slow; i++)
			try_pc(guest, vcpu->lists.slow[i].pc, 1, &fit);
	}
	return (fit.named || !fit.unnamed) && fit.stray <= fit.named &&
	       fit.nr_stray_pcs < STRAY_PCS_MIN;
}

void guest_labels_open_symbols(struct guest_labels *guest, struct labels *labels,
			       const struct snapshot *snapshot, const struct vm *vm)
{
	const struct guest_file *running, *linked;

	begin(guest, labels, snapshot, vm);
	if (!labels)
		return;
	running = usable(guest, GUEST_KALLSYMS, labels->kallsyms);
	linked = usable(guest, GUEST_VMLINUX, labels->vmlinux);
	if (!linked)
		linked = usable(guest, GUEST_SYSTEM_MAP, NULL);
	guest->offset = labels->options.offset;
	if (linked && running &&
	    !symbols_offset(running->symbols, linked->symbols, &guest->offset)) {
		complain(guest, _("%s is not of the kernel that %s lists, and is left out."),
			 linked->path, running->path);
		linked = NULL;
	} else if (linked && !running && !labels->options.has_offset) {
		complain(guest,
			 _("%s does not tell where KASLR put the kernel: add the guest's kallsyms, "
			   "or give --guest-offset (0 without KASLR)."),
			 linked->path);
		linked = NULL;
	}
	guest->running = running ? running->symbols : NULL;
	guest->linked = linked ? linked->symbols : NULL;
	if ((!running && !linked) || symbols_fit(guest))
		return;
	guest->running = guest->linked = NULL;
	*guest->problem = '\0';
	if (running)
		complain(guest,
			 _("%s does not match where the guest runs, so it seems to be of another "
			   "boot: copy it again."),
			 running->path);
	else
		complain(guest,
			 _("%s does not match where the guest runs: check the kernel's version and "
			   "--guest-offset."),
			 linked->path);
}
