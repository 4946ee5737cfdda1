// SPDX-License-Identifier: GPL-2.0-or-later
#include "config.h"

/* Explanations that hold on more than one architecture. */

#include "arch/table.h"

#include "base/nls.h"

const char text_host_interrupt[] = N_(
	"An interrupt for the host arrived while the guest ran: a timer, a device, or a kick from another CPU. Moving device interrupts and other work off the vCPU's CPU makes them fewer.");
const char text_host_timer[] = N_(
	"A timer that the host set ran out while the guest ran. This is normal, and follows the rate of the host's and the guest's timers.");
const char text_halt[] = N_(
	"The guest has nothing to do and waits for an interrupt. The time is idleness, not cost; a high rate means many short sleeps, which halt polling makes cheaper.");
const char text_spin[] = N_(
	"The guest spins, usually on a lock, and KVM may run another vCPU meanwhile. Many of these suggest more busy vCPUs than host CPUs.");
const char text_memory_fault[] = N_(
	"The guest touched memory that the host has not mapped for it, or has protected. Huge pages and preallocated memory make these fewer.");
const char text_memory_or_mmio[] = N_(
	"The guest touched an emulated device, or memory that the host has not mapped for it or has protected. The causes tell which.");
const char text_first_touch[] = N_(
	"The page was not mapped for the guest: a first touch, or the host had swapped or moved it. Huge pages and preallocated memory help; look at swapping and NUMA balancing too.");
const char text_write_protected[] = N_(
	"The guest wrote to a page that the host had made read-only: to log dirty pages for a migration or a display, or because the page is shared (KSM).");
const char text_mmio[] = N_(
	"The guest accessed a register of an emulated device; the VMM's memory map tells which ('info mtree' in QEMU). It costs most when the VMM has to answer: virtio with vhost or ioeventfd avoids that.");
const char text_doorbell[] = N_(
	"The guest tells a virtio device that there is work in a queue. With ioeventfd or vhost this stays in the kernel.");
const char text_serial[] = N_(
	"The guest uses its serial console, at one exit or more for each character. Log less to it, or use a virtio console.");
const char text_ipi[] = N_(
	"The guest sends an interrupt to another vCPU, to wake a task or to have it run a function. Keeping tasks that talk to each other on fewer vCPUs makes these fewer.");
const char text_timer[] = N_(
	"The guest reads or sets a timer that KVM emulates. The rate follows the guest's tick and its short sleeps.");
const char text_pmu[] = N_(
	"The guest uses the performance counters, which KVM emulates. Look for a profiler or a lockup watchdog in the guest.");
const char text_debug[] = N_(
	"A breakpoint, a watchpoint, a single step or a debug register. Look for a debugger in the guest or attached to the VMM.");
const char text_features[] = N_(
	"The guest asks what its CPU can do, and KVM answers. This is normal at boot and when programs start; a steady high rate means code that asks again and again.");
const char text_nested[] = N_(
	"The guest is itself a hypervisor, and KVM emulates this operation for it. Each exit of a nested guest can cost many of these.");
const char text_lazy_unit[] = N_(
	"The guest used a part of the CPU, such as the floating-point or vector unit, that was switched off for it. KVM switches it on, or refuses if the VM lacks the feature.");
const char text_emulated[] = N_(
	"The guest ran an instruction that it may not run directly. KVM emulates it, or gives the guest an exception.");
const char text_guest_exception[] = N_(
	"The guest raised an exception that the host sees first. KVM usually hands it back to the guest.");
const char text_hardware_error[] = N_(
	"The hardware reported an error or a system event while the guest ran. Read the host's kernel log.");
const char text_bad_state[] = N_(
	"The vCPU is in a state in which it cannot run, and the VM usually stops or resets. Read the VMM's log and the host's kernel log.");
const char text_hypercall[] = N_(
	"The guest called the hypervisor on purpose. Calls that the VMM must answer cost far more than those that KVM answers.");
const char text_yield[] = N_(
	"The guest gives up its CPU, or wakes a vCPU, because of a contended lock. Many of these suggest more busy vCPUs than host CPUs.");
const char text_interrupt_controller[] = N_(
	"The guest uses its interrupt controller, to acknowledge, end, mask or route an interrupt. The rate follows the guest's interrupts; hardware support for virtual interrupts avoids most of these.");
const char text_interrupt_window[] = N_(
	"KVM had an interrupt for the guest while the guest had them masked, and asked to be told when it can be delivered.");
const char text_random[] = N_("The guest asks for random numbers.");
const char text_guest_mmu[] = N_(
	"The guest changes its address translation, and KVM has to follow. This is frequent only where the hardware does not translate for the guest by itself.");
const char text_power[] = N_(
	"The guest starts, stops or asks about a vCPU, or resets or powers off the VM. This is normal at boot, at shutdown and on CPU hotplug.");
