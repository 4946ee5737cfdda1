// SPDX-License-Identifier: GPL-2.0-or-later
#include "config.h"

#include "source/decoder.h"

#include <byteswap.h>
#include <event-parse.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/alloc.h"
#include "base/nls.h"
#include "source/decoder_symbols.h"

/* Every record starts with its event's id, in 16 bits. */
#define ID_SIZE 2

/* What only the decoder needs of a binding. */
struct record_shape {
	struct field_layout tid;
	size_t size; /* the least that holds every bound field */
	uint8_t absent;
};

struct decoder {
	struct exit_names names;
	struct binding *bindings;
	struct record_shape *shapes; /* one for each binding */
	size_t nr_bindings;
	uint8_t *by_id; /* 1 + the index of the binding, or 0 */
	size_t nr_ids;
	enum detail detail;
	unsigned int kinds;
	bool swap;
	char *missing, *warning;
};

static bool lists(const struct tracepoint *table, size_t count, const char *system,
		  const char *name)
{
	for (size_t i = 0; i < count; i++) {
		if (!strcmp(table[i].name, name) && !strcmp(table[i].system, system))
			return true;
	}
	return false;
}

bool decoder_wants(const char *system, const char *name)
{
	for (const struct arch *const *arch = arch_all; *arch; arch++) {
		if (lists((*arch)->tracepoints, (*arch)->nr_tracepoints, system, name))
			return true;
	}
	return lists(common_tracepoints, nr_common_tracepoints, system, name);
}

/* NULL unless the event has an id that a record can carry. */
static struct tep_event *format_of(struct tep_handle *tep, const struct tracepoint *tracepoint)
{
	struct tep_event *format =
		tep_find_event_by_name(tep, tracepoint->system, tracepoint->name);

	return format && format->id >= 0 && format->id <= UINT16_MAX ? format : NULL;
}

/* A field that is no plain integer, as a damaged format may have, is as good as absent. */
static struct field_layout layout_of(const struct tep_format_field *field)
{
	if (!field || (field->flags & (TEP_FIELD_IS_ARRAY | TEP_FIELD_IS_DYNAMIC)) ||
	    field->offset < 0 || field->offset > UINT16_MAX ||
	    (field->size != 1 && field->size != 2 && field->size != 4 && field->size != 8))
		return (struct field_layout){ 0 };
	return (struct field_layout){ field->offset, field->size,
				      field->flags & TEP_FIELD_IS_SIGNED };
}

static struct tep_format_field *field_of(struct tep_event *format,
					 const struct tracepoint_field *wanted)
{
	struct tep_format_field *field = tep_find_field(format, wanted->name);

	if (!field && wanted->old_name)
		field = tep_find_field(format, wanted->old_name);
	return layout_of(field).size ? field : NULL;
}

static size_t count_fields(const struct tracepoint *tracepoint)
{
	size_t count = 0;

	while (count < EVENT_VALUES && tracepoint->fields[count].name)
		count++;
	return count;
}

/* The name of a field that @tracepoint cannot do without and @format lacks; else NULL. */
static const char *fatal_lack(struct tep_event *format, const struct tracepoint *tracepoint)
{
	for (size_t i = 0; i < count_fields(tracepoint); i++) {
		if (!tracepoint->fields[i].optional && !field_of(format, &tracepoint->fields[i]))
			return tracepoint->fields[i].name;
	}
	return layout_of(tep_find_common_field(format, "common_pid")).size ? NULL : "common_pid";
}

/*
 * Several architectures have a kvm:kvm_exit, some with fields of the same name. The one that finds
 * most of its fields there wins, even if it lacks one that it needs: an error is better than one
 * architecture's codes under another's names.
 */
static const struct arch *choose_arch(struct tep_handle *tep, const struct tracepoint **exit)
{
	const struct arch *best = NULL;
	size_t most = 0;

	for (const struct arch *const *arch = arch_all; *arch; arch++) {
		for (size_t i = 0; i < (*arch)->nr_tracepoints; i++) {
			const struct tracepoint *tracepoint = &(*arch)->tracepoints[i];
			struct tep_event *format = format_of(tep, tracepoint);
			size_t found = 0;

			if (!format || tracepoint->kind != EVENT_EXIT)
				continue;
			for (size_t f = 0; f < count_fields(tracepoint); f++)
				found += field_of(format, &tracepoint->fields[f]) != NULL;
			if (!best || found > most) {
				best = *arch;
				most = found;
				*exit = tracepoint;
			}
		}
	}
	return best;
}

static bool is_superseded(struct tep_handle *tep, const struct arch *arch,
			  const struct tracepoint *tracepoint)
{
	for (size_t i = 0; tracepoint->unless && i < arch->nr_tracepoints; i++) {
		const struct tracepoint *other = &arch->tracepoints[i];
		struct tep_event *format;

		if (strcmp(other->name, tracepoint->unless) != 0)
			continue;
		format = format_of(tep, other);
		return format && !fatal_lack(format, other);
	}
	return false;
}

static void note_missing(struct decoder *decoder, const struct tracepoint *tracepoint,
			 const char *field)
{
	char *before = decoder->missing;

	decoder->missing = xasprintf("%s%s%s.%s", before ? before : "", before ? ", " : "",
				     tracepoint->name, field);
	free(before);
}

static void bind_fields(struct decoder *decoder, struct tep_event *format, struct binding *binding,
			struct record_shape *shape)
{
	const struct tracepoint *tracepoint = binding->tracepoint;

	shape->tid = layout_of(tep_find_common_field(format, "common_pid"));
	shape->size = shape->tid.offset + shape->tid.size;
	for (size_t i = 0; i < count_fields(tracepoint); i++) {
		const struct tracepoint_field *wanted = &tracepoint->fields[i];
		const struct tep_format_field *field = field_of(format, wanted);

		if (!field) {
			shape->absent |= 1u << i;
			if (!wanted->quiet)
				note_missing(decoder, tracepoint, wanted->name);
			continue;
		}
		binding->fields[i] = layout_of(field);
		shape->size = max_u64(shape->size, field->offset + field->size);
		if (wanted->first_table)
			symbols_collect(&decoder->names, format, field->name, wanted->first_table);
	}
}

static void bind_tracepoint(struct decoder *decoder, struct tep_handle *tep,
			    const struct tracepoint *tracepoint)
{
	struct tep_event *format = format_of(tep, tracepoint);
	struct binding *binding;
	const char *lack;

	if (!format || tracepoint->detail > decoder->detail ||
	    is_superseded(tep, decoder->names.arch, tracepoint))
		return;
	lack = fatal_lack(format, tracepoint);
	if (lack) {
		note_missing(decoder, tracepoint, lack);
		return;
	}
	binding = &decoder->bindings[decoder->nr_bindings];
	binding->tracepoint = tracepoint;
	binding->id = format->id;
	bind_fields(decoder, format, binding, &decoder->shapes[decoder->nr_bindings++]);
	decoder->kinds |= 1u << tracepoint->kind | tracepoint->other_kinds;
	decoder->nr_ids = max_u64(decoder->nr_ids, format->id + 1);
}

struct decoder *decoder_new(struct tep_handle *tep, enum detail detail, struct error *error)
{
	const struct tracepoint *exit = NULL;
	const struct arch *arch = choose_arch(tep, &exit);
	struct decoder *decoder;
	size_t room;

	if (!arch) {
		error_set(error, _("there is no tracepoint for KVM's exits"));
		return NULL;
	}
	room = arch->nr_tracepoints + nr_common_tracepoints;
	decoder = xcalloc(1, sizeof(*decoder));
	decoder->names.arch = arch;
	decoder->detail = detail;
	decoder->bindings = xcalloc(room, sizeof(*decoder->bindings));
	decoder->shapes = xcalloc(room, sizeof(*decoder->shapes));
	decoder->swap = tep_is_file_bigendian(tep) != (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__);
	for (size_t i = 0; i < arch->nr_tracepoints; i++)
		bind_tracepoint(decoder, tep, &arch->tracepoints[i]);
	for (size_t i = 0; i < nr_common_tracepoints; i++) {
		const struct tracepoint *common = &common_tracepoints[i];

		if (!lists(arch->tracepoints, arch->nr_tracepoints, common->system, common->name))
			bind_tracepoint(decoder, tep, common);
	}

	if (!(decoder->kinds & 1u << EVENT_EXIT)) {
		error_set(error, _("the tracepoint %s:%s has a layout that kvmtop does not know"),
			  exit->system, exit->name);
		error_fix(error, _("Please report it, with the tracepoint's format. Missing: %s"),
			  decoder->missing);
		decoder_free(decoder);
		return NULL;
	}
	decoder->by_id = xcalloc(decoder->nr_ids, sizeof(*decoder->by_id));
	for (size_t i = 0; i < decoder->nr_bindings; i++)
		decoder->by_id[decoder->bindings[i].id] = i + 1;
	if (decoder->missing)
		decoder->warning = xasprintf(
			_("what depends on these missing tracepoint fields is unknown: %s"),
			decoder->missing);
	return decoder;
}

void decoder_free(struct decoder *decoder)
{
	if (!decoder)
		return;
	free(decoder->names.symbols);
	free(decoder->bindings);
	free(decoder->shapes);
	free(decoder->by_id);
	free(decoder->missing);
	free(decoder->warning);
	free(decoder);
}

const struct exit_names *decoder_names(const struct decoder *decoder)
{
	return &decoder->names;
}

const struct binding *decoder_bindings(const struct decoder *decoder, size_t *count)
{
	*count = decoder->nr_bindings;
	return decoder->bindings;
}

unsigned int decoder_kinds(const struct decoder *decoder)
{
	return decoder->kinds;
}

const char *decoder_warning(const struct decoder *decoder)
{
	return decoder->warning;
}

static inline uint64_t read_field(const uint8_t *record, struct field_layout field, bool swap)
{
	const uint8_t *at = record + field.offset;
	uint16_t u16;
	uint32_t u32;
	uint64_t u64;

	switch (field.size) {
	case 1:
		return field.is_signed ? (uint64_t)(int8_t)*at : *at;
	case 2:
		memcpy(&u16, at, sizeof(u16));
		u16 = swap ? bswap_16(u16) : u16;
		return field.is_signed ? (uint64_t)(int16_t)u16 : u16;
	case 4:
		memcpy(&u32, at, sizeof(u32));
		u32 = swap ? bswap_32(u32) : u32;
		return field.is_signed ? (uint64_t)(int32_t)u32 : u32;
	case 8:
		memcpy(&u64, at, sizeof(u64));
		return swap ? bswap_64(u64) : u64;
	default:
		return UNKNOWN;
	}
}

bool decoder_decode(const struct decoder *decoder, const void *record, size_t size,
		    struct event *event)
{
	const struct record_shape *shape;
	const struct binding *binding;
	uint64_t id;

	if (size < ID_SIZE)
		return false;
	id = read_field(record, (struct field_layout){ .size = ID_SIZE }, decoder->swap);
	if (id >= decoder->nr_ids || !decoder->by_id[id])
		return false;
	binding = &decoder->bindings[decoder->by_id[id] - 1];
	shape = &decoder->shapes[decoder->by_id[id] - 1];
	if (size < shape->size)
		return false;

	event->tracepoint = binding->tracepoint;
	event->kind = binding->tracepoint->kind;
	event->tid = read_field(record, shape->tid, decoder->swap);
	event->pid = UNKNOWN_ID;
	event->vcpu_id = UNKNOWN_ID;
	event->mode = MODE_UNKNOWN;
	event->by_proxy = false;
	event->absent = shape->absent;
	event->exit = (struct exit_info){ .esr = UNKNOWN, .pc = UNKNOWN };
	for (size_t i = 0; i < EVENT_VALUES; i++)
		event->value[i] = read_field(record, binding->fields[i], decoder->swap);
	if (binding->tracepoint->decode && !binding->tracepoint->decode(event))
		return false;
	if (decoder->detail == DETAIL_COUNTS)
		event->exit.settled = true;
	return true;
}
