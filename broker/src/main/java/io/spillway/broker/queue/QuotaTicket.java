package io.spillway.broker.queue;

/**
 * A sender's place in line at full queues. An older ticket has first call on any room that comes
 * free, so small commits cannot starve a large one. The oldest yields to nobody, so no cycle forms.
 */
public record QuotaTicket(long number, Thread waiter) {}
