package io.spillway.ra.outbound;

/** The factory for {@code QueueConnectionFactory}, since containers tell definitions by class. */
public final class SpillwayManagedQueueConnectionFactory extends SpillwayManagedConnectionFactory {
  private static final long serialVersionUID = 1L;

  public SpillwayManagedQueueConnectionFactory() {}
}
