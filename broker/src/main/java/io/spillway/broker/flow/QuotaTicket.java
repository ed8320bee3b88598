package io.spillway.broker.flow;

/**
 * A sender's place in line at full queues. An older ticket has first call on any room that comes
 * free, so small commits cannot starve a large one. The oldest yields to nobody, so no cycle forms.
 *
 * @param wakeUp is run, under a queue's lock, when there may be room for the sender
 */
public record QuotaTicket(long number, Runnable wakeUp) implements Comparable<QuotaTicket> {
  @Override
  public int compareTo(QuotaTicket other) {
    return Long.compare(number, other.number);
  }
}
