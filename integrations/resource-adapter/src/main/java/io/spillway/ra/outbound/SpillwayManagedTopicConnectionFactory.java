package io.spillway.ra.outbound;

/** The factory for {@code TopicConnectionFactory}, since containers tell definitions by class. */
public final class SpillwayManagedTopicConnectionFactory extends SpillwayManagedConnectionFactory {
  private static final long serialVersionUID = 1L;

  public SpillwayManagedTopicConnectionFactory() {}
}
