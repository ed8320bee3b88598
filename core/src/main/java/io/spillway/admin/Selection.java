package io.spillway.admin;

/**
 * Which of a queue's messages are meant.
 *
 * @param selector a message selector; empty for any message
 * @param position one message's {@link MessageInfo#position}; empty for any. {@link #asOf} adds to
 *     it.
 * @param limit the most messages, counted in delivery order
 */
public record Selection(String selector, String position, long limit) {
  public static final Selection ALL = matching("");

  public Selection {
    if (limit < 1) {
      throw new AdminException(
          AdminException.Reason.BAD_REQUEST, "A limit must be 1 or more, not " + limit + ".");
    }
  }

  public static Selection matching(String selector) {
    return new Selection(selector, "", Long.MAX_VALUE);
  }

  /** Selects by {@code JMSMessageID}. */
  public static Selection withId(String messageId) {
    return new Selection("JMSMessageID = '" + messageId.strip().replace("'", "''") + "'", "", 1);
  }

  public static Selection at(String position) {
    if (position.isBlank()) {
      throw new AdminException(AdminException.Reason.BAD_REQUEST, "The position is empty.");
    }
    return new Selection("", position, 1);
  }

  /**
   * Returns this selection without the messages that arrive after a {@link Preview}. It is refused
   * once the broker has restarted, since a position may then name another message.
   */
  public Selection asOf(String previewed) {
    return new Selection(selector, position + "@" + previewed, limit);
  }

  /** Returns this selection with no more than so many messages. */
  public Selection atMost(long messages) {
    return new Selection(selector, position, Math.min(limit, messages));
  }
}
