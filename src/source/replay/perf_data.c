// SPDX-License-Identifier: GPL-2.0-or-later
#include "config.h"

/* The records of a perf.data: samples, losses, and the lives and names of processes. */

#include <linux/perf_event.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/hash.h"
#include "base/nls.h"
#include "source/replay/perf_file.h"
#include "source/replay/perf_queue.h"

#define HEADER_SIZE 8
#define WINDOW_SIZE (256u << 10) /* a record's size has 16 bits */
#define CPUS_MAX    8192
#define COMM_SIZE   16

/* perf's own records, beside the kernel's. */
enum {
	RECORD_HEADER_ATTR = 64,
	RECORD_TRACING_DATA = 66,
	RECORD_FINISHED_ROUND = 68,
	RECORD_AUXTRACE = 71,
	RECORD_THREAD_MAP = 73,
	RECORD_HEADER_FEATURE = 80,
	RECORD_COMPRESSED = 81,
	RECORD_COMPRESSED2 = 83,
	RECORD_TYPES_MAX = 256,
};

/* Newer than some of the kernel headers that this builds with. */
#define FORMAT_LOST          (1u << 4)
#define MISC_FILTERED_BY_BPF (1u << 15)

/* A record as it waits in the queue. A sample's fields, a name or a struct loss follow it. */
struct item {
	uint32_t type;
	int32_t pid, tid;
	int32_t other; /* a sample's CPU, or the parent of a new process */
	uint32_t size; /* of what follows */
};

struct loss {
	uint64_t count, until_ns;
};

struct process {
	int32_t pid;
	char comm[COMM_SIZE];
	UT_hash_handle hh;
};

struct perf_data {
	struct cutter cutter;
	struct perf_file file;
	struct perf_queue queue;
	struct directory directory;
	struct process *processes;
	bool prepared;
	bool system_wide;
	bool foreign_ids; /* perf ran in a pid namespace, so its thread ids are not the kernel's */
	uint64_t lost, lost_by_event;
	uint64_t offset; /* of the next record */
	uint64_t window_offset;
	size_t window_size;
	uint8_t window[WINDOW_SIZE];
	uint64_t last_ns[CPUS_MAX + 1]; /* of each CPU's last sample; the last is for no CPU */
};

/* What samples have in common with the trailer of other records. */
struct origin {
	int32_t pid, tid, cpu;
	uint64_t time_ns;
};

static struct process *find_process(const struct perf_data *perf, int32_t pid)
{
	struct process *process;

	HASH_FIND_INT(perf->processes, &pid, process);
	return process;
}

static void name_process(struct perf_data *perf, int32_t pid, const char *comm)
{
	struct process *process = find_process(perf, pid);

	if (!process) {
		process = xcalloc(1, sizeof(*process));
		process->pid = pid;
		HASH_ADD_INT(perf->processes, pid, process);
	}
	memmove(process->comm, comm, COMM_SIZE - 1);
}

static bool identify(struct directory *directory, __attribute__((unused)) int32_t tid, int32_t pid,
		     struct owner *owner)
{
	struct perf_data *perf = container_of(directory, struct perf_data, directory);
	const struct process *process = find_process(perf, pid);

	*owner = (struct owner){ pid, UNKNOWN, process && process->comm[0] ? process->comm : NULL };
	return pid != UNKNOWN_ID;
}

static void deliver_sample(struct perf_data *perf, uint64_t time_ns, const struct item *item)
{
	struct event event;

	if (!decoder_decode(perf->cutter.decoder, item + 1, item->size, &event))
		return;
	event.time_ns = time_ns;
	event.cpu = item->other;
	event.pid = item->pid > 0 ? item->pid : UNKNOWN_ID;
	perf->foreign_ids |= event.kind == EVENT_EXIT && event.tid != item->tid;
	cutter_event(&perf->cutter, &event);
}

static void deliver(void *context, uint64_t time_ns, const void *queued)
{
	const struct item *item = queued;
	struct perf_data *perf = context;
	struct process *process;
	struct loss loss;

	switch (item->type) {
	case PERF_RECORD_SAMPLE:
		deliver_sample(perf, time_ns, item);
		break;
	case PERF_RECORD_LOST:
		memcpy(&loss, item + 1, sizeof(loss));
		cutter_lost(&perf->cutter, loss.count, loss.until_ns);
		break;
	case PERF_RECORD_COMM:
		name_process(perf, item->pid, (const char *)(item + 1));
		break;
	case PERF_RECORD_FORK:
		process = find_process(perf, item->other);
		if (process)
			name_process(perf, item->pid, process->comm);
		break;
	default:
		if (perf->cutter.model && !perf->foreign_ids)
			model_thread_ended(perf->cutter.model, item->tid);
		process = item->pid == item->tid ? find_process(perf, item->pid) : NULL;
		if (process)
			HASH_REMOVE(perf->processes, process);
		free(process);
	}
}

static void enqueue(struct perf_data *perf, uint64_t time_ns, struct item head, const void *data)
{
	struct item *item = perf_queue_add(&perf->queue, time_ns, sizeof(head) + head.size);

	*item = head;
	if (head.size)
		memcpy(item + 1, data, head.size);
}

static void skip_fields(struct bytes *record, uint64_t fields)
{
	/* Masks have few bits, and a population count is a call on many machines. */
	for (; fields; fields &= fields - 1)
		bytes_take(record, 8);
}

/* From the thread up to the CPU, in the order that both kinds of record have. */
static struct origin read_origin(uint64_t type, struct bytes *record)
{
	struct origin origin = { UNKNOWN_ID, UNKNOWN_ID, UNKNOWN_ID, 0 };

	if (type & PERF_SAMPLE_TID) {
		origin.pid = bytes_u32(record);
		origin.tid = bytes_u32(record);
	}
	if (type & PERF_SAMPLE_TIME)
		origin.time_ns = bytes_u64(record);
	skip_fields(record, type & (PERF_SAMPLE_ADDR | PERF_SAMPLE_ID | PERF_SAMPLE_STREAM_ID));
	if (type & PERF_SAMPLE_CPU) {
		uint32_t cpu = bytes_u32(record);

		bytes_u32(record);
		origin.cpu = cpu < CPUS_MAX ? (int32_t)cpu : UNKNOWN_ID;
	}
	return origin;
}

static struct origin read_trailer(const struct perf_data *perf, struct bytes record)
{
	const struct perf_attr *attr = perf_file_attr(&perf->file, false, record);
	uint64_t type = attr && attr->sample_id_all ? attr->sample_type : 0;

	type &= PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_ID | PERF_SAMPLE_STREAM_ID |
		PERF_SAMPLE_CPU | PERF_SAMPLE_IDENTIFIER;
	bytes_take(&record, record.left - 8 * (size_t)__builtin_popcountll(type));
	return read_origin(type, &record);
}

static void skip_counts(struct bytes *record, uint64_t format)
{
	uint64_t count = format & PERF_FORMAT_GROUP ? bytes_u64(record) : 1;

	skip_fields(record,
		    format & (PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING));
	for (; count && !record->overrun; count--) {
		bytes_u64(record);
		skip_fields(record, format & (PERF_FORMAT_ID | FORMAT_LOST));
	}
}

static uint64_t *last_time(struct perf_data *perf, int32_t cpu)
{
	return &perf->last_ns[cpu == UNKNOWN_ID ? CPUS_MAX : cpu];
}

/* A loss is noticed when its gap is over. The gap began after that CPU's last sample. */
static void on_loss(struct perf_data *perf, uint64_t count, struct origin origin)
{
	uint64_t from_ns = *last_time(perf, origin.cpu);
	const struct loss loss = { count, max_u64(origin.time_ns, from_ns) };

	perf->lost += count;
	enqueue(perf, from_ns, (struct item){ .type = PERF_RECORD_LOST, .size = sizeof(loss) },
		&loss);
}

static void on_bad_sample(struct perf_data *perf)
{
	cutter_note(&perf->cutter, _("some of its records are damaged, and count as lost"));
	on_loss(perf, 1, (struct origin){ .cpu = UNKNOWN_ID });
}

static void on_sample(struct perf_data *perf, struct bytes record)
{
	const struct perf_attr *attr = perf_file_attr(&perf->file, true, record);
	struct item item = { .type = PERF_RECORD_SAMPLE };
	struct origin origin;
	const uint8_t *raw;
	uint64_t type;

	if (!attr)
		on_bad_sample(perf);
	if (!attr || attr->ignored || !(attr->sample_type & PERF_SAMPLE_RAW))
		return;
	type = attr->sample_type;
	skip_fields(&record, type & (PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP));
	origin = read_origin(type, &record);
	skip_fields(&record, type & PERF_SAMPLE_PERIOD);
	if (type & PERF_SAMPLE_READ)
		skip_counts(&record, attr->read_format);
	if (type & PERF_SAMPLE_CALLCHAIN)
		bytes_take(&record, 8 * min_u64(bytes_u64(&record), UINT16_MAX));
	item.size = bytes_u32(&record);
	raw = bytes_take(&record, item.size);
	if (!raw) {
		on_bad_sample(perf);
		return;
	}
	item.pid = origin.pid;
	item.tid = origin.tid;
	item.other = origin.cpu;
	*last_time(perf, origin.cpu) = *last_time(perf, UNKNOWN_ID) = origin.time_ns;
	enqueue(perf, origin.time_ns, item, raw);
}

static void on_task(struct perf_data *perf, uint32_t type, struct bytes record)
{
	uint64_t time_ns = read_trailer(perf, record).time_ns;
	struct item item = { .type = type, .pid = bytes_u32(&record) };
	char comm[COMM_SIZE] = "";

	if (type != PERF_RECORD_COMM)
		item.other = bytes_u32(&record);
	item.tid = bytes_u32(&record);
	if (type == PERF_RECORD_COMM) {
		snprintf(comm, sizeof(comm), "%s", bytes_string(&record));
		item.size = sizeof(comm);
	}
	if (!record.overrun && (type == PERF_RECORD_EXIT || item.pid == item.tid))
		enqueue(perf, time_ns, item, comm);
}

static int prepare(struct perf_data *perf, struct error *error)
{
	perf->prepared = true;
	if (perf_file_prepare(&perf->file, error))
		return -1;
	/* Following tasks, perf sees them leave a CPU, but not get one back. */
	if (!perf->system_wide)
		perf->cutter.kinds &= ~(EVENT_BIT(EVENT_SWITCH) | EVENT_BIT(EVENT_WAKE));
	return 0;
}

/* What a pipe has in the place of a header. It cannot change once samples have come. */
static int on_header(struct perf_data *perf, uint32_t type, struct bytes record,
		     struct error *error)
{
	uint64_t value;

	if (type == RECORD_TRACING_DATA) {
		value = bytes_u32(&record);
		perf->offset += value;
		if (perf->prepared || !perf->file.is_pipe)
			return 0;
		return perf_file_formats(&perf->file, perf->offset - value, value, error);
	}
	if (perf->prepared || !perf->file.is_pipe)
		return 0;
	if (type == RECORD_HEADER_ATTR)
		return perf_file_attr_record(&perf->file, record, error);
	value = bytes_u64(&record);
	return perf_file_feature(&perf->file, value, record, error);
}

static int on_record(struct perf_data *perf, uint32_t type, uint16_t misc, struct bytes record,
		     struct error *error)
{
	struct bytes body = record;

	if (!perf->prepared && type == PERF_RECORD_SAMPLE && prepare(perf, error))
		return -1;
	switch (type) {
	case PERF_RECORD_SAMPLE:
		on_sample(perf, record);
		break;
	case PERF_RECORD_LOST:
		bytes_u64(&body); /* the id */
		on_loss(perf, bytes_u64(&body), read_trailer(perf, record));
		break;
	case PERF_RECORD_THROTTLE:
		on_loss(perf, 0, read_trailer(perf, record));
		break;
	case PERF_RECORD_LOST_SAMPLES:
		if (!(misc & MISC_FILTERED_BY_BPF))
			perf->lost_by_event += bytes_u64(&body);
		break;
	case PERF_RECORD_COMM:
	case PERF_RECORD_FORK:
	case PERF_RECORD_EXIT:
		on_task(perf, type, record);
		break;
	case RECORD_FINISHED_ROUND:
		perf_queue_end_round(&perf->queue, deliver, perf);
		break;
	case RECORD_THREAD_MAP:
		/* One entry, for the thread -1. */
		if (bytes_u64(&body) == 1)
			perf->system_wide = (uint32_t)bytes_u64(&body) == UINT32_MAX;
		break;
	case RECORD_AUXTRACE:
		perf->offset = add_known(perf->offset, bytes_u64(&body));
		break;
	case RECORD_HEADER_ATTR:
	case RECORD_TRACING_DATA:
	case RECORD_HEADER_FEATURE:
		return on_header(perf, type, record, error);
	case RECORD_COMPRESSED:
	case RECORD_COMPRESSED2:
		return perf_file_refuse_compressed(&perf->file, error);
	default:
		break;
	}
	return 0;
}

/* Makes the window hold the whole of the next record, if the data does. */
static int slide_window(struct perf_data *perf, struct error *error)
{
	uint64_t end = perf->window_offset + perf->window_size;
	struct sink *sink = perf->cutter.sink;

	if (end == perf->file.data_end || perf->offset + UINT16_MAX <= end)
		return 0;
	sink->progress(sink, perf->offset, perf->file.data_end);
	perf->window_offset = perf->offset;
	perf->window_size = min_u64(WINDOW_SIZE, perf->file.data_end - perf->offset);
	return input_read(perf->cutter.input, perf->offset, perf->window, perf->window_size, error);
}

static int read_records(struct perf_data *perf, struct error *error)
{
	uint64_t start = perf->offset = perf->file.data_offset;

	while (perf->offset < perf->file.data_end) {
		struct bytes record = { .big_endian = perf->file.big_endian };
		uint16_t misc, size;
		uint32_t type;

		start = perf->offset;
		if (slide_window(perf, error))
			return -1;
		record.next = perf->window + (start - perf->window_offset);
		record.left = perf->window_size - (start - perf->window_offset);
		type = bytes_u32(&record);
		misc = bytes_u16(&record);
		size = bytes_u16(&record);
		if (!type || type >= RECORD_TYPES_MAX || size < HEADER_SIZE ||
		    size > HEADER_SIZE + record.left)
			break;
		record.left = size - HEADER_SIZE;
		perf->offset += size;
		if (on_record(perf, type, misc, record, error))
			return -1;
		if (perf_queue_is_full(&perf->queue))
			perf_queue_end_round(&perf->queue, deliver, perf);
	}
	if (perf->offset != perf->file.data_end) {
		/* The other CPUs' part of this round is missing: no duration may span that. */
		const struct loss loss = { 0, perf->queue.newest_ns };

		enqueue(perf, perf->queue.settled_ns,
			(struct item){ .type = PERF_RECORD_LOST, .size = sizeof(loss) }, &loss);
		perf->offset = start;
	}
	return 0;
}

static int read_all(struct perf_data *perf, struct error *error)
{
	struct cutter *cutter = &perf->cutter;

	if (perf_file_open(&perf->file, cutter, error) || read_records(perf, error))
		return -1;
	perf_queue_end_round(&perf->queue, deliver, perf);
	perf_queue_end_round(&perf->queue, deliver, perf);
	if (perf->offset != perf->file.data_end)
		cutter_note(cutter, _("it is cut short or damaged at byte %llu"),
			    (unsigned long long)perf->offset);
	/* perf ends with each event's total, which has the losses that no record told of. */
	if (perf->lost_by_event > perf->lost)
		cutter_lost(cutter, perf->lost_by_event - perf->lost, cutter->now_ns);
	return cutter_finish(cutter, error);
}

int perf_data_read(const struct input *input, struct sink *sink, struct error *error)
{
	struct perf_data *perf = xcalloc(1, sizeof(*perf));
	struct process *process, *next;
	int result;

	cutter_init(&perf->cutter, input, sink, "perf.data");
	perf->directory.identify = identify;
	perf->cutter.directory = &perf->directory;
	result = read_all(perf, error);

	HASH_ITER(hh, perf->processes, process, next) {
		HASH_REMOVE(perf->processes, process);
		free(process);
	}
	perf_queue_release(&perf->queue);
	perf_file_release(&perf->file);
	cutter_release(&perf->cutter);
	free(perf);
	return result;
}
